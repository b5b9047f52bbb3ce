"""The SI unit of each key that has one: "" for a pure number. A key that is not here takes any kind."""

_BY_KEY = {
    **dict.fromkeys(("position", "radius", "size", "from", "to", "vertices", "height", "length"), "m"),
    **dict.fromkeys(("between", "at", "on", "collision_slop"), "m"),
    **dict.fromkeys(("repeat", "friction", "restitution", "fixed", "collide", "collisions", "trail", "zoom"), ""),
    **dict.fromkeys(("iterations", "error_bias", "a", "b", "weights"), ""),
    **dict.fromkeys(("angle", "limits", "azimuth", "elevation"), "rad"),
    **dict.fromkeys(("dt", "duration", "filter"), "s"),
    **dict.fromkeys(("drag", "damping"), "N s/m"),
    "gravity": "m/s^2",
    "gravitation": "N m^2/kg^2",
    "mass": "kg",
    "velocity": "m/s",
    "spin": "rad/s",
    "inertia": "kg m^2",
    "stiffness": "N/m",
    "tension": "N",
    "max_torque": "N m",
}
_BY_TABLE = {
    "Hinge": {"stiffness": "N m/rad", "damping": "N m s/rad", "speed": "rad/s"},
    "RunSettings": {"speed": ""},
    "Force": {"value": "N"},
    "Torque": {"value": "N m"},
}


def unit_of_key(table: str, key: str) -> str | None:
    return _BY_TABLE.get(table, {}).get(key, _BY_KEY.get(key))
