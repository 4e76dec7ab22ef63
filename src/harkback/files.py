"""Files that only their owner can read."""

import os
import tempfile
from pathlib import Path

PARTIAL_SUFFIX = ".partial"


def make_private_folder(folder: Path) -> None:
    """Unlike `mkdir(parents=True)`, this gives the missing parents the same mode."""
    for missing in reversed([path for path in (folder, *folder.parents) if not path.is_dir()]):
        missing.mkdir(mode=0o700, exist_ok=True)


def write_private(path: Path, data: bytes) -> None:
    """Whole or not at all, and on the disk by the time this returns."""
    make_private_folder(path.parent)
    descriptor, partial = tempfile.mkstemp(PARTIAL_SUFFIX, dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
    if os.name == "posix":  # Windows cannot open a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
