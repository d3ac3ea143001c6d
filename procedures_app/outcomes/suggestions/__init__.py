"""Makes suggestions for published procedures, and applies or dismisses them."""
