"""Choosing a procedure for a request."""
