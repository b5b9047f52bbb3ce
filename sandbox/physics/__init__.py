"""Model and state arrays, force laws, joints and steppers, compiled by Numba."""
