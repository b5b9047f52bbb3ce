import pytest

import sandbox


@pytest.mark.parametrize(("calls", "each"), [(720, 1 / 144), (1000, 0.001)])
def test_advance_carries_its_remainder(calls, each):
    simulation = sandbox.load("rod-pendulum").start("verlet")
    for _ in range(calls):
        simulation.advance(each)
    assert simulation.time == pytest.approx(calls * each, abs=1e-9)
