from itertools import count

from hypothesis import given
from hypothesis import strategies as st
from support import build

KINDS = {"ball": "", "box": "size = [1, 1]\n"}
NAMES = st.sampled_from(["ball1", "ball2", "ball9", "ball10", "ball02", "box3", "ball", "bob"])
TABLES = st.tuples(st.sampled_from(list(KINDS)), NAMES | st.integers(0, 7))


@given(st.lists(TABLES, max_size=8, unique_by=lambda table: table[1] if isinstance(table[1], str) else object()))
def test_unnamed_things_take_the_free_numbers_in_order_and_are_found_by_them(tables):
    text, expected = "world = { collisions = false }\n", ["ground"]
    taken = {name for _, name in tables}
    for kind, name in tables:
        key = f'name = "{name}"' if isinstance(name, str) else f"repeat = {name}"
        text += f"[[{kind}]]\nposition = [0, 0]\n{KINDS[kind]}{key}\n"
        free = (f"{kind}{number}" for number in count(1) if f"{kind}{number}" not in {*taken, *expected})
        expected += [name] if isinstance(name, str) else [next(free) for _ in range(name)]
    world = build(text + '[[wall]]\nname = "floor"\nposition = [0, -9]\nnormal = [0, 1]').world
    expected.append("floor")
    assert list(world.names) == expected == [world.names[entity] for entity in range(len(expected))]
    assert dict(world.ids) == {name: entity for entity, name in enumerate(expected)}
    for stranger in ("ball0", "ball01", "ball1000", "box", "7", "", "ball１", None):
        assert stranger not in world.ids
