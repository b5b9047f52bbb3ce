"""Panels, legend and plots. They change the simulation only through commands."""
