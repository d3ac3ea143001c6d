"""Reads agents' runs, in every supported format, into one `Transcript`, and redacts them."""
