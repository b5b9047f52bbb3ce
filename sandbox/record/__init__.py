"""Frames to video."""
