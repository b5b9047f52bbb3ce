"""Questions asked of a whole scene, such as how its solvers compare."""
