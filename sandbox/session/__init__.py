"""The fixed-step loop, its systems, and the commands that change it."""
