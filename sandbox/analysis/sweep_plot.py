"""Draws a sweep: a curve or a bifurcation diagram for one parameter, or a heat map for two."""

from pathlib import Path

import numpy as np

from sandbox.analysis.charts import chart, dots
from sandbox.analysis.sweep import Sweep
from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.scene.parameters import declared, unit_label
from sandbox.scene.parser import parse
from sandbox.world.units import unit_of_tree, with_unit
from sandbox.world.world import World


def draw_sweep(sweep: Sweep, world: World, path: Path) -> None:
    specs, failed = declared(world.file), sweep.errors != ""
    names = [with_unit(name, unit_label(specs[name])) for name in sweep.axes]
    grids = np.meshgrid(*sweep.axes.values(), indexing="ij")
    if sweep.has_firings and len(grids) > 1:
        raise SceneError(tr("a plot of each firing takes one parameter; reduce the measures, as in max(x), to map two"))
    with chart(path, (8, 0.6 + 4.2 * len(sweep.measures))) as figure:
        figure.suptitle(world.file.title, fontsize=14)
        panels = figure.subplots(len(sweep.measures), squeeze=False)[:, 0]
        for axes, (measure, values) in zip(panels, sweep.measures.items(), strict=True):
            name = with_unit(measure, unit_of_tree(world, parse(measure, over_time=True)))
            if len(grids) == 1:
                if sweep.has_firings:
                    dots(axes, sweep[next(iter(sweep.axes))], values)
                else:
                    axes.plot(grids[0], values, ".-" if len(values) < 60 else "-")
                axes.set(xlabel=names[0], ylabel=name)
                marks, where = (grids[0][failed], np.full(failed.sum(), 0.03)), axes.get_xaxis_transform()
            else:
                figure.colorbar(axes.pcolormesh(*grids, values, shading="nearest"), label=name)
                axes.set(xlabel=names[0], ylabel=names[1])
                axes.grid(False)
                marks, where = (grids[0][failed], grids[1][failed]), axes.transData
            if failed.any():
                axes.plot(*marks, "x", color="#d6452b", transform=where, label="failed")
                axes.legend()
