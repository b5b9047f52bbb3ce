"""The command's help, and a very large scene."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.scenes import LATTICE
from benchmarks.timing import Row, best_of, duration, python

LOAD_AND_RUN = """
import re, sys, time
began = time.perf_counter()
import sandbox
scene = sandbox.load(sys.argv[1], n=317)
loaded = time.perf_counter() - began
scene.run(duration=0.5, every=0.1)["energy.total"]
print(loaded, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def rows() -> Iterator[Row]:
    yield "`sandbox --help`", duration(best_of(lambda: python("-m", "sandbox", "--help"))), "", "", ""
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "lattice.toml").write_text(LATTICE, encoding="utf-8")
        seconds, kilobytes = map(float, python("-c", LOAD_AND_RUN, path).split())
    yield (
        "100,000 bodies and 200,000 springs",
        f"loads in {duration(seconds)}, runs in {kilobytes / 1000:.0f} MB",
        "",
        "",
        "",
    )
