"""SHA-256 checksums of a session's copy, and of map files that are too large to hash each time."""

import contextlib
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar, Self

from forage_lab.errors import ForageLabError
from forage_lab.study.stored import Part, Stored


class Checksum(Part):
    size: int
    sha256: str

    @classmethod
    def of(cls, content: bytes) -> Self:
        return cls(size=len(content), sha256=hashlib.sha256(content).hexdigest())


class Checksums(Stored):
    """Kept in the folder of a session that was copied."""

    FILE: ClassVar[str] = "checksums.json"
    files: Mapping[str, Checksum]
    sources: tuple[str, ...] = ()  # Where it was copied from, for a withdrawal to name.

    def hold_for(self, contents: Mapping[str, bytes]) -> bool:
        """A log that has only grown since, by being resumed, still passes."""
        return all(
            Checksum.of(contents.get(name, b"")[: known.size]) == known
            for name, known in self.files.items()
        )


class _Remembered(Stored):
    FILE: ClassVar[str] = ".map-checksums.json"
    by_path_size_and_time: Mapping[str, str] = {}


def file_digests(paths: Iterable[Path], remember_in: Path) -> dict[Path, str]:
    """Each file's SHA-256. It is worked out again only if the file's size or time has changed."""
    known: Mapping[str, str] = {}
    with contextlib.suppress(ForageLabError):
        known = (_Remembered.read(remember_in) or _Remembered()).by_path_size_and_time
    digests, now = {}, {}
    for path in paths:
        status = path.stat()
        key = f"{path} {status.st_size} {status.st_mtime_ns}"
        digests[path] = now[key] = known.get(key) or Checksum.of(path.read_bytes()).sha256
    if now != known:
        with contextlib.suppress(OSError):
            _Remembered(by_path_size_and_time=now).write(remember_in)
    return digests
