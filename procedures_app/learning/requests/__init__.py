"""Stores what request matching needs from runs: learned requests, and the vectors of recent requests."""
