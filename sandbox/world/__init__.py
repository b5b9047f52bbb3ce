"""Entities and their component tables, the Model built from them, and named quantities."""
