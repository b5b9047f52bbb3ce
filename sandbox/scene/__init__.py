"""The scene document: its schema, its expressions and its file."""
