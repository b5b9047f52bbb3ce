"""Exact joints: scalar constraint rows, and the sparse solve that enforces them."""
