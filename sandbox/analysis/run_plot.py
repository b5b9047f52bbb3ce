"""Draws a run's columns against time, or a Poincaré section of the later ones against the first."""

from pathlib import Path

from sandbox.analysis.charts import chart, dots
from sandbox.physics.bundle import Floats
from sandbox.scene.parser import parse
from sandbox.world.units import unit_of_tree, with_unit
from sandbox.world.world import World


def draw_run(world: World, names: list[str], table: Floats, at_firings: bool, path: Path) -> None:
    """The table's first column is the time."""
    labels = [with_unit(name, unit_of_tree(world, parse(name))) for name in ("t", *names)]
    across = 1 if at_firings and len(names) > 1 else 0
    drawn = range(across + 1, len(labels))
    with chart(path, (8, 2.5 + 2.5 * len(drawn))) as figure:
        figure.suptitle(world.file.title, fontsize=14)
        for axes, column in zip(figure.subplots(len(drawn), sharex=True, squeeze=False)[:, 0], drawn, strict=True):
            if at_firings:
                dots(axes, table[:, across], table[:, column])
            else:
                axes.plot(table[:, across], table[:, column])
            axes.set(xlabel=labels[across], ylabel=labels[column])
            axes.label_outer()
