"""Exact contact: closed contacts and taut ropes are constraints, and every change is a located event."""
