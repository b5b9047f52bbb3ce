"""All that leans on the internals of Numba, for a cheap call and a short compilation. Check it on an upgrade."""
