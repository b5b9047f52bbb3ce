"""Copies of a law are worked out eight at a time, and must come out as they would singly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SMOOTH, WEIGHTLESS, scene, vectors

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


def test_tanh_is_right_to_a_few_units_in_the_last_place():
    sizes = np.concatenate([[0, 1e-300], np.geomspace(1e-12, 1e3, 400), np.linspace(0.01, 21, 1000)])
    drifting = scene(world=WEIGHTLESS, ball={"name": "b", "position": [0, 0]}, run={"duration": 1000})
    result = drifting.run(times=np.unique(sizes))
    for sign in (1, -1):
        assert result[f"tanh({sign}*t)"] == pytest.approx(sign * np.tanh(result["t"]), rel=1e-15, abs=0)
    assert result["tanh(exp(1000*t))"][-1] == 1


@pytest.mark.parametrize("power", [0.5, 1.5, 4.5, -0.5, -1.5])
def test_a_power_of_a_root_is_right_from_zero_on(power):
    drifting = scene(world=WEIGHTLESS, ball={"name": "b", "position": [0, 0]})
    result = drifting.run(times=[0, 1e-9, 0.3, 7])
    with np.errstate(divide="ignore"):
        assert result[f"min(t^{power}, 1e50)"] == pytest.approx(
            np.minimum(result["t"] ** power, 1e50), rel=1e-15, abs=0
        )
