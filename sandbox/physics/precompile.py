"""On the first start, a second process compiles what the first will need last. They meet in the cache."""

import atexit
import os
import subprocess
import sys
from functools import cache
from typing import Any, get_type_hints

from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from sandbox.physics import guest, guest_contacts, preparation
from sandbox.physics.bundle import numba_type
from sandbox.physics.cache import CACHE_FOLDER
from sandbox.physics.contacts import detect, hulls, impacts, impulses, lasting, rounded
from sandbox.physics.fragments import compile_fragment
from sandbox.physics.observe import observe
from sandbox.physics.steppers import runge_kutta

_ENTRIES = (observe, guest.prepare, guest.adopt, preparation.obey_joints, preparation.nudge)
_CONTACT_ENTRIES = (guest_contacts.adopt_touches, detect.detect_now)
# In an order that keeps clear of what the first process is compiling at the time.
_CONTACT_KERNELS = (
    hulls.touch_hulls,
    rounded.touch_hull_and_rounded,
    impulses.solve_impulses,
    lasting.stop_closing,
    lasting.part_overlaps,
    runge_kutta.attempt,
    lasting.lift_forces,
    impacts.resolve_impacts,
)


@cache
def start_helper(contact: bool) -> None:
    claim = CACHE_FOLDER / f"helped-{contact}"
    try:
        claim.touch(exist_ok=False)
        if (os.cpu_count() or 1) > 1:
            command = [sys.executable, "-P", "-m", __name__, *["contact"] * contact]
            quiet, environment = subprocess.DEVNULL, os.environ | {"NUMBA_CACHE_DIR": str(CACHE_FOLDER.parent)}
            helper = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment)
            atexit.register(helper.kill)
    except OSError:  # it has been done, or cannot be; this process compiles whatever is missing
        pass


def _arguments(function: Any) -> tuple[Any, ...]:
    hints = get_type_hints(function, include_extras=True)
    return tuple(numba_type(hint) for name, hint in hints.items() if name != "return")


def _help(contact: bool) -> None:
    with global_compiler_lock:
        cpu_target.target_context.refresh()
        for kernel in _CONTACT_KERNELS * contact:
            compile_fragment(kernel, _arguments(kernel), False)
    entries: Any = _ENTRIES + _CONTACT_ENTRIES * contact
    for entry in entries:
        entry.compile(_arguments(entry.py_func))


if __name__ == "__main__":
    _help("contact" in sys.argv)
