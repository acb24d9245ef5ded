"""The one way to write a file, and small ways to read one."""

from __future__ import annotations

import errno
import os
import time

_BINARY = getattr(os, "O_BINARY", 0)
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


def make_folder(path: str) -> None:
    """Create a folder, and any missing parents, for the owner alone."""
    if path and not os.path.isdir(path):
        make_folder(os.path.dirname(path))
        os.makedirs(path, 0o700, exist_ok=True)


def stage(path: str, data: bytes, *, durable: bool = True, new_mode: int = 0o600, folder: str = "") -> str:
    """Write `data` to a hidden file beside `path` or in `folder`, with its mode, and return that file's name."""
    folder, name = folder or os.path.dirname(path), os.path.basename(path)
    make_folder(folder)
    temp = os.path.join(folder, f".{name[:100]}.{os.urandom(4).hex()}.stilltrue-tmp")
    descriptor = os.open(temp, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, new_mode)
    try:
        with open(descriptor, "wb") as stream:
            stream.write(data)
            stream.flush()
            if durable:
                os.fsync(descriptor)
        if os.path.exists(path):
            os.chmod(temp, os.stat(path).st_mode & 0o7777)
    except BaseException:
        remove(temp)
        raise
    return temp


def write(path: str, data: bytes, *, durable: bool = True, new_mode: int = 0o600, stage_in: str = "") -> None:
    """Replace a file whole or not at all. A symlink keeps pointing at it."""
    target, temp = os.path.realpath(path), ""
    try:
        temp = stage(target, data, durable=durable, new_mode=new_mode, folder=stage_in)
        replace(temp, target)
    except BaseException as error:
        if temp:
            remove(temp)
        if not isinstance(error, OSError):
            raise
        if stage_in:  # That folder is read-only, or on another file system.
            write(path, data, durable=durable, new_mode=new_mode)
        elif error.errno in (errno.EBUSY, errno.EROFS) and os.path.isfile(target):
            # A file that is mounted by itself cannot be renamed over, and its folder may be read-only.
            _overwrite(target, data)
        else:
            raise


def _overwrite(path: str, data: bytes) -> None:
    with open(path, "r+b") as stream:
        before = stream.read()
    try:
        _fill(path, data)
    except OSError:
        _fill(path, before)
        raise


def _fill(path: str, data: bytes) -> None:
    # Cut only afterwards, so that the old bytes still fit if the disk is full.
    with open(path, "r+b") as stream:
        stream.write(data)
        stream.truncate()


def replace(source: str, target: str) -> None:
    """Rename over a file. Windows refuses while a hook, an editor or a virus scanner has it open, so wait a little."""
    for pause in _PAUSES if os.name == "nt" else ():
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(pause)
    return os.replace(source, target)


def claim(path: str) -> bool:
    """Create an empty file. Of all who try, exactly one gets True."""
    make_folder(os.path.dirname(path))
    try:
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
    except FileExistsError:
        return False
    return True


def remove(path: str) -> bool:
    """Delete a file; False if it was not there."""
    try:
        if os.name == "nt" and not os.path.islink(path):
            os.chmod(path, 0o600)  # Windows does not delete a read-only file, as git's are.
        os.unlink(path)
    except FileNotFoundError:
        return False
    return True


def read(path: str) -> bytes | None:
    """A file's bytes, or None if there is no such file."""
    try:
        with open(path, "rb") as stream:
            return stream.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_names(path: str) -> str:
    """A small file that holds paths or hosts, such as git's config. Empty if it cannot be read."""
    try:
        return os.fsdecode(read(path) or b"").lstrip("\ufeff") if os.path.isfile(path) else ""
    except OSError:
        return ""


def signature(path: str) -> str:
    """A value that changes when the file does; empty if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_mtime_ns}:{status.st_size}:{status.st_ino}"
