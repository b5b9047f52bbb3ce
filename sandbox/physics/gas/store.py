"""What the gas works with. Its balls and walls go by the numbers of their shapes."""

from sandbox.physics.bundle import Bundle, Floats, Ints, Matrix, Vectors
from sandbox.physics.collision.detection import Detector

# An impact in the log: when, from the start of the step; who; the impulse on the second; and the work lost and put in.
WHEN, FIRST, SECOND, NORMAL, IMPULSE, LOSS, GAIN, LOG_WIDTH = 0, 1, 2, 3, 6, 9, 10, 11
# The clock: when the last step ended, how long the next may be, how far a ball may go in it, and when the gas may next
# be tried after it has given up, and how long it waited.
ENDED, HORIZON, SPAN, RETRY, WAIT = range(5)
LEAVES = -1  # in place of a partner: the ball gets beyond the neighbours that were listed for it


class Gas(Bundle):
    detector: Detector
    clock: Floats
    log: Matrix  # of the step in hand, from which any moment within it is replayed
    logged: Ints
    pull: Vectors  # by body: its acceleration, but for the hand
    since: Floats  # by body: the time at which the State has it
    partner_start: Ints
    partners: Ints
    due: Floats  # each ball's next event
    partner: Ints
    seen: Ints  # the partner's count of impacts when that was foreseen
    impacts: Ints
    looks: Ints  # how many of its events have come up in this step
    winners: Ints  # a tournament tree over `due`, with the soonest at 1
    radius: float  # m, typical
