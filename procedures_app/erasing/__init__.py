"""Removes runs' contents and texts that must not be kept, with all that was learned from them."""
