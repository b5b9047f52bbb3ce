"""One driver for each family of integration methods."""
