"""`python -m benchmarks [NAME]...` prints a table of ratios. Run nothing else meanwhile."""

import sys

from benchmarks import contact, export, stepping, window

SUITES = {"stepping": stepping, "contact": contact, "window": window, "export": export}

print("| Work | Ours | Peer | Ratio | Accuracy |\n|---|---|---|---|---|")
for name in sys.argv[1:] or SUITES:
    for row in SUITES[name].rows():
        print(f"| {' | '.join(row)} |", flush=True)
