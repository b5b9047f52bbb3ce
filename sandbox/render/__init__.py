"""Draw lists to pixels. Knows no physics."""
