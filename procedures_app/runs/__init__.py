"""Receives runs and traces, records their outcomes, and finds them."""
