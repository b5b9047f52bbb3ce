"""Changes to a scene's text: by key, by geometry, and with undo and saving."""
