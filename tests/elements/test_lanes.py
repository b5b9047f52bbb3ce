"""Copies of a law are worked out eight at a time, and must come out as they would singly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SMOOTH, WEIGHTLESS, scene, vectors

from sandbox.errors import RunError
from sandbox.world import recipes

LAWS = ("30*stretch + stretch^3", "20*tanh(stretch) + sin(rate)", "9*exp(stretch) - 9 + max(stretch, 0)*cos(rate)")


@given(count=st.integers(8, 35), law=st.sampled_from(LAWS), dimensions=st.sampled_from([2, 3]))
def test_a_chain_moves_bit_for_bit_as_it_does_copy_by_copy(count, law, dimensions):
    def motion(many):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(recipes, "MANY_COPIES", many)
            chain = scene(
                world=SMOOTH | {"dimensions": dimensions},
                ball={"repeat": count + 1, "name": "b{i}", "position": ["i", "sin(i)", "cos(3*i)"][:dimensions]},
                spring={"repeat": count, "between": ["b{i}", "b{i+1}"], "length": "1 + i/9", "tension": law},
            )
            result = chain.run("rk4", duration=0.2)
            return np.array([vectors(result, f"b{n}.", "xy") for n in range(count + 1)])

    assert np.array_equal(motion(8), motion(10**9))


def at_times(times):
    return scene(world=WEIGHTLESS, ball={"name": "b", "position": [0, 0]}).run(times=np.unique(times))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("name", "reach"), [("tanh", 1e3), ("exp", 708), ("sin", 1e6), ("cos", 1e6)])
def test_a_function_is_right_to_a_few_units_in_the_last_place(name, reach, sign):
    crests_and_zeros = np.arange(400) * np.pi / 2
    result = at_times([0, 1e-300, *np.geomspace(1e-12, reach, 4000), *np.linspace(0.01, 21, 4000), *crests_and_zeros])
    found, exact = result[f"{name}({sign}*t)"], getattr(np, name)(sign * result["t"])
    assert found == pytest.approx(exact, rel=1e-15, abs=0) and found[0] == exact[0]


def test_the_functions_keep_their_limits():
    result = at_times([1, 3, 1e3])
    assert result["tanh(exp(1000*t))"].tolist() == [1, 1, 1] and not result["exp(-746*t)"].any()
    assert result["exp(709.7 + 0*b.x)"][0] == pytest.approx(np.exp(709.7), rel=1e-15)
    assert result["sin(1e9*t)"] == pytest.approx(np.sin(1e9 * result["t"]), abs=np.spacing(1e12))
    assert np.abs(result["cos(1e40*t)"]).max() <= 1
    for name in ("sin", "cos", "exp", "tanh"):
        with pytest.raises(RunError, match="number"):
            result[f"{name}(sqrt(2 - t))"]


@pytest.mark.parametrize("power", [0.5, 1.5, 4.5, -0.5, -1.5])
def test_a_power_of_a_root_is_right_from_zero_on(power):
    result = at_times([0, 1e-9, 0.3, 7])
    with np.errstate(divide="ignore"):
        assert result[f"min(t^{power}, 1e50)"] == pytest.approx(
            np.minimum(result["t"] ** power, 1e50), rel=1e-15, abs=0
        )
