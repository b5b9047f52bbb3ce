"""The touches at a state within the step, and the conditions of events."""

from sandbox.physics.bundle import Floats, Matrix
from sandbox.physics.compiler import kernel
from sandbox.physics.contact.preparing import find_forces
from sandbox.physics.contact.rows import block_vector
from sandbox.physics.contact.store import CONTACTS, NO_STOP, NORMAL, ROLLING, SLIDING, Store
from sandbox.physics.joints.linear import linearise
from sandbox.physics.model import Model, StopKind
from sandbox.physics.observe import observe_state
from sandbox.physics.state import ARMED, DUE, READINESS, SPENT, WAITING, State
from sandbox.physics.touches import write_contact, write_stop
from sandbox.physics.vectors import add, get, norm
from sandbox.physics.workspace import CLOSED, Workspace


@kernel
def report(store: Store, model: Model, state: State, work: Workspace, touches: Matrix) -> int:
    """Returns how many there are. A switch that sticks is no touch, and gets its blend as its mode."""
    contacts, rows, count, first_switch = store.contacts, store.rows, 0, len(model.stops.kind) - model.switches
    if not store.tally[CONTACTS]:
        return 0
    for stop in contacts.stop[: store.tally[CONTACTS]]:
        if stop >= first_switch:
            state.modes[stop - first_switch] = 0.0
    linearise(model, state, work, work.anchor)
    find_forces(store, model, state, work)
    for contact in range(store.tally[CONTACTS]):
        stop, row = contacts.stop[contact], store.first_row[contact]
        load = add(block_vector(store, contact, NORMAL, rows.x), block_vector(store, contact, SLIDING, rows.x))
        if stop != NO_STOP and model.stops.kind[stop] == StopKind.SWITCH:
            state.modes[stop - first_switch] = 0.0 - rows.x[row]
        elif norm(load) > 0:
            if stop == NO_STOP:
                first, second = (
                    model.shapes.body[contacts.point.first[contact]],
                    model.shapes.body[contacts.point.second[contact]],
                )
                first_arm, second_arm = get(store.arms, 2 * contact), get(store.arms, 2 * contact + 1)
                couple = block_vector(store, contact, ROLLING, rows.x)
                write_contact(touches, count, first, second, first_arm, second_arm, get(rows.axis, row), load, couple)
            else:
                write_stop(touches, count, stop, rows.x[row])
            count += 1
    return count


@kernel
def find_conditions(model: Model, state: State, work: Workspace, touches: Matrix, out: Floats) -> None:
    closed, work.contact[CLOSED] = work.contact[CLOSED], 0  # the touches stand in for the contacts
    observe_state(model, state, work, model.events, touches, work.gap[:0], work.event_scratch, out)
    work.contact[CLOSED] = closed


@kernel
def arm_events(state: State, conditions: Floats) -> bool:
    """Marks those whose condition has turned true, and returns whether there are any."""
    is_due = False
    for event in range(len(conditions)):
        readiness = state.events[event, READINESS]
        if readiness != SPENT:
            readiness = ARMED if not conditions[event] > 0 else WAITING if readiness == WAITING else DUE
        state.events[event, READINESS], is_due = readiness, is_due or readiness == DUE
    return is_due
