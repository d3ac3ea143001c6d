"""The team's library as it is stored: its lock, and the changes that every verb and the worker make through it."""
