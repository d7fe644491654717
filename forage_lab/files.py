"""Writing files so that a crash never leaves half of one."""

import os
import time
from pathlib import Path

# Windows refuses to replace a file that the panel or a virus scanner is reading just then.
_PAUSES_S = (0.01, 0.05, 0.2, 0.5)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path`; readers see the old content or the new, never a mixture. Text is UTF-8."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        _replace(path, draft)
    finally:
        draft.unlink(missing_ok=True)


def _replace(path: Path, draft: Path) -> None:
    for pause in _PAUSES_S:
        try:
            draft.replace(path)
            return
        except PermissionError:
            time.sleep(pause)
    draft.replace(path)
