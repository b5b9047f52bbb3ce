"""Finds the parameters with which a scene best matches measured data."""
