"""One protocol, two engines: the custom solver and pymunk."""
