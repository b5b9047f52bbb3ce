"""The elements: each kind of table that a scene may have, in a file of its own. This is their one registry."""

from sandbox.elements import (
    ball,
    bar,
    box,
    constraint,
    contact,
    cylinder,
    damper,
    ellipsoid,
    event,
    fluid,
    force,
    gear,
    hinge,
    pid,
    plot,
    pole,
    polygon,
    potential,
    probe,
    rail,
    rod,
    rope,
    spring,
    torque,
    track,
    wall,
    weld,
)  # fmt: skip
from sandbox.world.element import Element

ELEMENTS: dict[str, type[Element]] = {
    element.__name__.lower(): element
    for element in (
        *(ball.Ball, box.Box, bar.Bar, cylinder.Cylinder, ellipsoid.Ellipsoid, polygon.Polygon, pole.Pole, wall.Wall),
        *(spring.Spring, damper.Damper, rod.Rod, rope.Rope, hinge.Hinge, rail.Rail, weld.Weld, gear.Gear, track.Track),
        *(force.Force, torque.Torque, potential.Potential, constraint.Constraint, contact.Contact, fluid.Fluid),
        *(event.Event, pid.Pid, probe.Probe, plot.Plot),
    )
}
