"""The whole database as one thing: backup, restore and verification."""
