"""Shorthand for the tests of the course: a scene's run, and an independent integration to hold it against."""

import numpy as np
from scipy.integrate import solve_ivp
from support import scene, worst

NO_GRAVITY = {"gravity": [0, 0]}
SOLID_SPACE = {"dimensions": 3}
ROWS = 40


def run(duration, solver="auto", **tables):
    """Under the default solver the energy account must close, so nothing passes as physics."""
    result = scene(run={"duration": duration}, **tables).run(solver, times=np.linspace(0, duration, ROWS + 1))
    scale = max(worst(result[f"energy.{part}"]) for part in ("kinetic", "potential", "input", "lost"))
    assert solver != "auto" or worst(result["energy.error"]) <= 1e-6 * scale
    return result


def integrate(slopes, start, result):
    """Columns at the result's times, by SciPy. `slopes` takes the time and then each variable."""
    times = result["t"]
    return solve_ivp(lambda t, y: slopes(t, *y), times[[0, -1]], start, "DOP853", times, rtol=1e-11, atol=1e-13).y


def agree(measured, expected, share=1e-6):
    """To that share of the greatest expected size."""
    assert worst(measured - np.asarray(expected)) <= share * worst(expected)


def ball(name, position, radius=0.05, **keys):
    return {"name": name, "position": position, "radius": radius, **keys}


def box(name, position, size, **keys):
    return {"name": name, "position": position, "size": size, **keys}


def hinge(name, joins, at, **keys):
    return {"name": name, "joins": joins, "at": at, **keys}


def rail(name, joins, direction, **keys):
    return {"name": name, "joins": joins, "direction": direction, **keys}


def link(*between, **keys):
    return {"between": list(between), **keys}


def floor(dimensions=2, **keys):
    return {"name": "floor", "position": [0] * dimensions, "normal": [0, 1, 0][:dimensions], **keys}
