"""Writing a new folder so that a failure leaves none of it, and nothing is overwritten."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from forage_lab.errors import ForageLabError


@contextmanager
def draft_of(out: Path, index: str) -> Iterator[Path]:
    """A scratch folder whose content moves to `out` if the block succeeds.

    The file named `index` goes last, since it is what makes the folder look whole.
    """
    parent = out.resolve().parent
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=parent) as scratch:
        yield Path(scratch)
        out.mkdir(exist_ok=True)
        for path in sorted(Path(scratch).iterdir(), key=lambda path: path.name == index):
            path.rename(out / path.name)


def refuse_to_overwrite(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ForageLabError(f"{out} already exists and is left as it is. Choose a new --out.")
