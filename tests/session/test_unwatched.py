import sandbox


def test_a_simulation_that_is_looked_at_late_has_the_same_past():
    early, late = (sandbox.load("cart-pole", gain=0).start(["auto", "rk4"]) for _ in range(2))
    early._session.watch()
    for simulation in (early, late):
        simulation.control(lambda now: {"push": -40 * now["phi"] - now["cart.vx"]}, every=0.02)
        simulation.advance(0.3)
        simulation.set(m=0.3)
        simulation.advance(0.4)
        simulation.rewind(0.5)
        for _ in range(20):
            simulation.advance(1 / 240)
    for quantity in ("cart.x", "phi", "pole.alpha"):
        assert late.value(quantity) == early.value(quantity)
    first, second = (
        [(solver_run.digest(), loop.recent(solver_run).tobytes()) for solver_run in loop.solver_runs]
        for loop in (early._session.loop, late._session.loop)
    )
    assert first == second
