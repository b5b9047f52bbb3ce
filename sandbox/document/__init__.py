"""A scene file as a whole: its settings, the tables of all the elements, and how it is read."""
