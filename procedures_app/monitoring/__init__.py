"""The state of the whole server, for `/health` and `/metrics`."""
