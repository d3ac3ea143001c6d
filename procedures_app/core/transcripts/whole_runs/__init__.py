"""Formats in which one object is a whole run, and tracing services' exports."""
