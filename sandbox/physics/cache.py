"""Where compiled kernels are kept."""

import atexit
import hashlib
import os
import pickle
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding
from platformdirs import user_cache_path

from sandbox.files import probe_folder

# Kernels then test every index, and an error in one is raised. They compile and run more slowly.
CHECKED = bool(os.environ.get("SANDBOX_CHECKED"))


def _cache_folder() -> Path:
    """Named after every kernel source, as Numba's own check misses edits to a function in another file."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    versions = f"{numba.__version__} {sys.version} {binding.get_process_triple()} {CHECKED}".encode()
    name = f"kernels-{hashlib.sha256(sources + versions).hexdigest()[:16]}"
    folder = Path(numba.config.CACHE_DIR or user_cache_path("physics-sandbox")) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe_folder(folder)
    except OSError:  # a locked-down account compiles at every start, as a shared folder could be tampered with
        (folder := Path(tempfile.mkdtemp(prefix="physics-sandbox-")) / name).mkdir()
        atexit.register(shutil.rmtree, folder.parent, ignore_errors=True)
    return folder


CACHE_FOLDER = _cache_folder()


def read_kept(path: Path) -> Any:
    """None if there is nothing sound there."""
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        return pickle.loads(path.read_bytes())


def keep(path: Path, compiled: Any) -> None:
    """Another process sees all of it or none."""
    with suppress(OSError):
        partial = path.with_name(f"{path.name}.{os.getpid()}")
        partial.write_bytes(pickle.dumps(compiled))
        partial.replace(path)
