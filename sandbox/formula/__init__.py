"""Formulas as graphs: traced from plain arithmetic, differentiated, and compiled by LLVM."""
