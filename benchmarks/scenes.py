"""Scenes whose size is a parameter."""

LATTICE = """
params = { n = 100, k = 100, L = 1, pinned = 0 }
world = { gravity = [0, 0], collisions = false }
spring = [
  { repeat = ["n - 1", "n"], between = ["b{i}_{j}", "b{i+1}_{j}"], stiffness = "k", length = "L" },
  { repeat = ["n", "n - 1"], between = ["b{i}_{j}", "b{i}_{j+1}"], stiffness = "k", length = "L" },
]
[[ball]]
repeat = ["n", "n"]
name = "b{i}_{j}"
position = ["i + 0.1*sin(j)", "j"]
fixed = "pinned*(i % (n - 1) * (j % (n - 1)) == 0)"
"""

# It hangs 0.5 rad from the vertical, and is 10 m long.
CHAIN = """
params = { n = 100 }
world = { collisions = false }
ball = { repeat = "n + 1", name = "b{i}", position = ["10*i/n*sin(0.5)", "-10*i/n*cos(0.5)"], fixed = "i == 0" }
rod = { repeat = "n", name = "r{i}", between = ["b{i}", "b{i+1}"] }
"""

PILE_WIDTH = 21.2
PILE = f"""
wall = [
  {{ position = [0, 0], normal = [0, 1] }},
  {{ position = [0, 0], normal = [1, 0] }},
  {{ position = [{PILE_WIDTH}, 0], normal = [-1, 0] }},
]
[[ball]]
repeat = [100, 50]
position = ["0.15 + 0.21*i + 0.01*random() + 0.03*(j % 2)", "0.11 + 0.21*j"]
restitution = 0
"""

HEAP_WIDTH = 2.7
HEAP = f"""
world = {{ dimensions = 3 }}
wall = [
  {{ position = [0, 0, 0], normal = [0, 1, 0] }},
  {{ repeat = 2, position = ["{HEAP_WIDTH}*i", 0, 0], normal = ["1 - 2*i", 0, 0] }},
  {{ repeat = 2, position = [0, 0, "{HEAP_WIDTH}*i"], normal = [0, 0, "1 - 2*i"] }},
]
[[ball]]
repeat = [10, 5, 10]
position = ["0.15 + 0.26*i + 0.05*random()", "0.12 + 0.5*j", "0.15 + 0.26*k + 0.05*random()"]
restitution = 0
[[box]]
repeat = [10, 5, 10]
size = [0.18, 0.18, 0.18]
position = ["0.15 + 0.26*i + 0.05*random()", "0.37 + 0.5*j", "0.15 + 0.26*k + 0.05*random()"]
restitution = 0
"""

GAS = """
world = { gravity = [0, 0] }
wall = [
  { repeat = 2, position = ["41*i - 0.7", 0], normal = ["1 - 2*i", 0] },
  { repeat = 2, position = [0, "41*i - 0.7"], normal = [0, "1 - 2*i"] },
]
ball = { repeat = [100, 100], position = ["0.4*i", "0.4*j"], velocity = ["random() - 0.5", "random() - 0.5"] }
"""

BIN = """
wall = [
  { position = [0, 0], normal = [0, 1] },
  { repeat = 2, position = ["7.7*i", 0], normal = ["1 - 2*i", 0] },
]
[[ball]]
repeat = [30, 10]
position = ["0.2 + 0.25*i + 0.04*random()", "0.5 + 0.5*j"]
restitution = 0.1
[[box]]
repeat = [30, 10]
size = [0.18, 0.18]
position = ["0.2 + 0.25*i + 0.04*random()", "0.75 + 0.5*j"]
restitution = 0.1
"""

BRICKS = """
world = { dimensions = 3 }
wall = { position = [0, 0, 0], normal = [0, 1, 0] }
ball = { position = [-3, 1.2, 0], velocity = [8, 1, 0], radius = 0.3, mass = 50, restitution = 0.1 }
[[box]]
repeat = [6, 10]
size = [0.2, 0.2, 0.4]
mass = 2
position = [0, "0.1 + 0.2*j", "0.405*(i - 2.5) + 0.18*(j % 2 - 0.5)"]
restitution = 0.1
"""

# A sun, and small bodies on circular orbits from 1 to 3 m.
PLANETS = """
world = { gravity = [0, 0], gravitation = 1, collisions = false }
[[ball]]
mass = 40
position = [0, 0]
[[ball]]
repeat = 499
mass = 1e-6
radius = 0.01
position = ["(1 + i/250)*cos(2.4*i)", "(1 + i/250)*sin(2.4*i)"]
velocity = ["-sqrt(40/(1 + i/250))*sin(2.4*i)", "sqrt(40/(1 + i/250))*cos(2.4*i)"]
"""

WIRE_MASS, WIRE_STIFFNESS, WIRE_DAMPING, WIRE_LINK = 1e-4, 4e7, 1000, 0.005
WIRE = f"""
world = {{ collisions = false }}
spring = {{ repeat = 199, between = ["b{{i}}", "b{{i+1}}"], stiffness = {WIRE_STIFFNESS}, damping = {WIRE_DAMPING} }}
[[ball]]
repeat = 200
name = "b{{i}}"
mass = {WIRE_MASS}
radius = 0.002
position = ["{WIRE_LINK}*i", 0]
fixed = "i == 0"
"""

# A drop of liquid, in the potential's own units.
ATOMS = """
world = { gravity = [0, 0], collisions = false }
potential = { between = ["atom*"], value = "4*(distance^-12 - distance^-6)", cutoff = 2.5 }
[[ball]]
repeat = [40, 50]
name = "atom{i}_{j}"
radius = 0.5
position = ["1.15*(i + 0.5*(j % 2))", "j"]
velocity = ["3*(random() - 0.5)", "3*(random() - 0.5)"]
"""
