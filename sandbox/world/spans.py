"""The straight stretch of a rope from one circle to another. A point is a circle of no radius."""

from dataclasses import dataclass

from sandbox.formula.graph import ZERO, Node, apply, where
from sandbox.formula.vector import Vector


@dataclass(frozen=True)
class Circle:
    centre: Vector
    radius: Node = ZERO  # positive where the rope goes round it anticlockwise

    def reversed(self) -> "Circle":
        """As the rope sees it from its other end."""
        return Circle(self.centre, -self.radius)

    def touched(self, heading: Vector, axis: Vector) -> Vector:
        """The point at which a rope with this heading lies on it."""
        return self.centre - axis.cross(heading) * self.radius


def either(condition: Node, chosen: Vector, otherwise: Vector) -> Vector:
    return Vector(*(where(condition, a, b) for a, b in zip(chosen, otherwise, strict=True)))


def either_circle(condition: Node, chosen: Circle, otherwise: Circle) -> Circle:
    return Circle(either(condition, chosen.centre, otherwise.centre), where(condition, chosen.radius, otherwise.radius))


@dataclass(frozen=True)
class Span:
    length: Node
    heading: Vector  # a unit vector across the axis


def span(first: Circle, second: Circle, axis: Vector) -> Span:
    """The common tangent. In 3D the rope keeps to a groove round each circle's middle."""
    way, step = second.centre - first.centre, second.radius - first.radius
    if first.radius.equals(0) and second.radius.equals(0):
        return Span(way.length, way.unit)
    rise = way.dot(axis)
    flat = way - axis * rise
    squared = flat.dot(flat)
    run = apply("sqrt", apply("max", squared - step * step, 1e-12 * squared))  # a trial step may lead inside
    length = run if rise.equals(0) else apply("sqrt", run * run + rise * rise)
    return Span(length, (flat * run - axis.cross(flat) * step) * (1 / squared))


def angle_from(first: Vector, second: Vector, axis: Vector) -> Node:
    """About the axis, from −π to π."""
    return apply("atan2", first.cross(second).dot(axis), first.dot(second))
