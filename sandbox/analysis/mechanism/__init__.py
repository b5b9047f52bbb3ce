"""The scene as smooth laws: its formulas, with each contact, rope and brake taken as it starts."""
