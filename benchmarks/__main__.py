"""`python -m benchmarks [NAME]...` prints tables of ratios. Run nothing else meanwhile."""

import importlib
import sys

DEFAULTS = "contact", "smooth", "loops", "window", "export", "start"  # whole runs under `auto`, with nothing tuned
SUITES = (*DEFAULTS, "springs", "joints", "piles", "loading", "scaling", "accuracy")
USUAL = "| Work | Ours | Peer | Ratio | Accuracy |\n|---|---|---|---|---|"

heading = ""
for name in sys.argv[1:] or SUITES:
    suite = importlib.import_module(f"benchmarks.{name}")
    if heading != (heading := getattr(suite, "HEADING", USUAL)):
        print(f"\n{heading}")
    for row in suite.rows():
        print(f"| {' | '.join(row)} |", flush=True)
