"""States to draw lists, and the mouse to bodies."""
