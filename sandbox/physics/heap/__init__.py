"""The quick, approximate path for many touching bodies: soft substeps, after Catto's Solver2D and Box2D 3."""
