"""Procedures as files: `.proc` and Agent Skills."""
