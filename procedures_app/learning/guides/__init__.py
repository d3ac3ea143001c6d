"""Keeps each project's lessons up to date with its runs, and writes its guide from them."""
