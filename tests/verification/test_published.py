"""Published problems, under `auto` with nothing tuned."""

import numpy as np
import pytest
from support import SMOOTH, bar, scene, vectors, worst

import sandbox


def test_simple_pendulum():
    """IFToMM multibody benchmark A01; the values are from the elliptic closed form."""
    pendulum = scene(ball={"name": "b", "position": [1, 0]}, rod={"between": [[0, 0], "b"]})
    path = vectors(pendulum.run(duration=2000, every=10), "b.", "xy")
    assert path[1] == pytest.approx([0.2750874625761169, -0.961419205099125], abs=1e-9)
    assert path[-1] == pytest.approx([-0.8146030685890322, -0.5800188278369355], abs=1e-6)


def double_four_bar():
    cranks = [bar(f"crank{i}", [i, 0], [i, 1], velocity=[0.5, 0], spin=-1) for i in range(3)]
    couplers = [bar(f"coupler{i}", [i, 1], [i + 1, 1], velocity=[1, 0]) for i in range(2)]
    hinges = [{"joins": [f"crank{i}"], "at": [i, 0]} for i in range(3)]
    hinges += [{"joins": [f"coupler{i}", f"crank{i + j}"], "at": [i + j, 1]} for i in range(2) for j in range(2)]
    return scene(world=SMOOTH, bar=cranks + couplers, hinge=hinges)


@pytest.mark.parametrize(
    ("solver", "dt"),
    [
        *(("auto", dt) for dt in (None, 1 / 60, 1e-2, 1e-3, 0.0037, 0.05)),
        ("reference", None),
        ("rk4", 1e-3),
        ("kahan-li8", None),
        ("blanes-moan6", None),
    ],
)
def test_double_four_bar_passes_its_singular_positions(solver, dt):
    """IFToMM multibody benchmark A02, against Exudyn's published value and our own one-coordinate integration."""
    result = double_four_bar().run(solver, dt=dt, every=0.5)
    top = 2 * vectors(result, "crank0.", "xy")[-1]
    assert top == pytest.approx([0.3284573768, 0.9445187937], abs=1e-5)
    if solver in ("auto", "reference"):
        assert top == pytest.approx([0.3284581115328411, 0.944518538181374], abs=1e-6)
    assert worst(result["coupler0.angle"]) < 1e-7


def test_pleiades():
    """The Bari test set for initial value problems."""
    places = zip([3, 3, -1, -3, 2, -2, 2], [3, -3, 2, 0, 0, -4, 4], strict=True)
    velocities = zip([0, 0, 0, 0, 0, 1.75, -1.5], [0, 0, 0, -1.25, 1, 0, 0], strict=True)
    stars = [
        {"mass": mass, "position": x, "velocity": v} for mass, x, v in zip(range(1, 8), places, velocities, strict=True)
    ]
    result = scene(world={"gravitation": 1, **SMOOTH}, ball=stars).run(duration=3)
    published = {
        "x": [
            0.3706139143970502,
            3.237284092057233,
            -3.222559032418324,
            0.659709145577531,
            0.3425581707156584,
            1.562172101400631,
            -0.7003092922212495,
        ],
        "y": [
            -3.943437585517392,
            -3.27138097397255,
            5.225081843456543,
            -2.59061243497747,
            1.198213693392275,
            -0.2429682344935824,
            1.09144924042898,
        ],
        "vx": [
            3.417003806314313,
            1.354584501625501,
            -2.590065597810775,
            2.025053734714242,
            -1.155815100160448,
            -0.8072988170223021,
            0.595239635420871,
        ],
        "vy": [
            -3.74124496123401,
            0.377345968575063,
            0.9386858869551074,
            0.3667922227200571,
            -0.347404635380849,
            2.344915448180937,
            -1.947020434263292,
        ],
    }
    for part, values in published.items():
        assert [result[f"ball{star}.{part}"][-1] for star in range(1, 8)] == pytest.approx(values, abs=1e-7)


def test_figure_eight_closes():
    """Chenciner and Montgomery 2000."""
    result = sandbox.load("figure-eight").run(duration=6.32591398292621)
    for star in ("star1", "star2", "star3"):
        path = vectors(result, f"{star}.", "xy")
        assert np.linalg.norm(path[-1] - path[0]) < 1e-7
        assert np.ptp(path[:, 0]) > 2
