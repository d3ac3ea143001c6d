"""Changing the org chart: by a file, or one person at a time."""
