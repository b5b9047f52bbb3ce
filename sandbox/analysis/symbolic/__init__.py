"""The equations of a scene, in its own parameters, with SymPy."""
