"""Writing files so that a failure loses nothing."""

import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from layoutkit.model.errors import InputError


def require_writable(folder: Path, names: Iterable[str]) -> None:
    """Makes the folder, and raises InputError unless files of these names can be written there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        blocked = [path for name in names if (path := folder / name).exists() and not path.is_file()]
    except (OSError, ValueError) as error:
        raise _unwritable(folder, error) from None
    if blocked:
        raise InputError(f"{blocked[0]} is there already, and is not a file. Move it, or choose another place.")


def replace_files(folder: Path, contents: Mapping[str, bytes | None]) -> None:
    """Writes all of these files or none. A content of None removes its file.

    Every old file is moved aside before the first new one comes, so even a killed process leaves no mix. The first
    name leaves last and comes first.
    """
    require_writable(folder, contents)
    try:
        staging = Path(tempfile.mkdtemp(prefix=".saving-", dir=folder))
        _swap(folder, staging, contents)
    except OSError as error:
        raise _unwritable(folder, error) from None


def _swap(folder: Path, staging: Path, contents: Mapping[str, bytes | None]) -> None:
    moves = [(folder / name, staging / f"old-{name}") for name in reversed(list(contents)) if (folder / name).exists()]
    done = []
    try:
        for name, content in contents.items():
            if content is not None:
                (staging / f"new-{name}").write_bytes(content)
                moves.append((staging / f"new-{name}", folder / name))
        for source, target in moves:
            source.replace(target)
            done.append((source, target))
    except BaseException:
        # If this fails too, the old files stay in `staging`.
        for source, target in reversed(done):
            target.replace(source)
        shutil.rmtree(staging, ignore_errors=True)
        raise
    shutil.rmtree(staging, ignore_errors=True)


def _unwritable(folder: Path, error: Exception) -> InputError:
    return InputError(
        f"Cannot write in {folder}: {getattr(error, 'strerror', None) or error}. Choose another folder, "
        "or check that there is room and that no other program has a file of it open."
    )
