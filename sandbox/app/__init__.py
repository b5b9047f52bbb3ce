"""The window and its input."""
