"""Shapes, and where they touch. Both ways of stepping contact share this."""
