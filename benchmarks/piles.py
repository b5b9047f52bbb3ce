"""Deep piles, from their fall until they have settled."""

from collections.abc import Iterator

from benchmarks.contact import BOX2D, MUJOCO, PYMUNK, race
from benchmarks.scenes import HEAP, PILE
from benchmarks.timing import Row, scene_from


def rows() -> Iterator[Row]:
    pymunk, box2d = (
        {name: peers[name]} for peers, name in ((PYMUNK, "pymunk"), (BOX2D, "Box2D 3, 8 substeps at 240 Hz"))
    )
    yield from race("A pile of 5,000 discs", scene_from(PILE), 3, pymunk, box2d, repeats=1)
    yield from race("1,000 balls and boxes piled in 3D", scene_from(HEAP), 2, MUJOCO, repeats=1)
