"""The linear model at an equilibrium: its modes, poles and response."""
