"""Approval by a second person: asking for it, and deciding on it."""
