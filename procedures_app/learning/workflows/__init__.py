"""Learns drafts from runs: it applies the algorithms of `core.learning`, and stores the results."""
