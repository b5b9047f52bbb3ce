"""Keeps the modes of the switches up with what their formulas ask for."""

import math

from sandbox.physics.compiler import kernel
from sandbox.physics.energy import kinetic_energy
from sandbox.physics.joints.linear import linearise
from sandbox.physics.joints.projection import project_velocity
from sandbox.physics.model import SETTING, Model
from sandbox.physics.state import INPUT, State
from sandbox.physics.touches import evaluate_stops
from sandbox.physics.workspace import Workspace

NESTED_SWITCHES = 8  # as deep as one jump's argument may depend on another's


@kernel
def update_modes(model: Model, state: State, work: Workspace, only_essential: bool) -> bool:
    """Returns whether any has changed."""
    first = len(model.stops.kind) - model.switches
    for depth in range(NESTED_SWITCHES if model.switches else 0):
        evaluate_stops(model, state, work)
        changed = False
        for switch in range(model.switches):
            if model.stops.is_essential[first + switch] or not only_essential:
                changed |= state.modes[switch] != work.stop_table[first + switch, SETTING]
                state.modes[switch] = work.stop_table[first + switch, SETTING]
        if not changed:
            return depth > 0
    return model.switches > 0


@kernel
def follow_essential_modes(model: Model, state: State, work: Workspace, drops_others: bool) -> None:
    """Where a given speed has jumped, the bodies follow at once, and that is its work. May renew work.anchor."""
    first, has_any = len(model.stops.kind) - model.switches, False
    for switch in range(model.switches):
        has_any |= model.stops.is_essential[first + switch]
        if drops_others and not model.stops.is_essential[first + switch]:
            state.modes[switch] = math.nan
    if has_any and update_modes(model, state, work, True) and len(model.rows.driven):
        state.ledger[INPUT] -= kinetic_energy(model, state, work)
        linearise(model, state, work, work.anchor)
        project_velocity(model, work, work.anchor, state.motion)
        state.ledger[INPUT] += kinetic_energy(model, state, work)
