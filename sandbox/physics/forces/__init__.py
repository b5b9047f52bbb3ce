"""Force laws, each beside its energy."""
