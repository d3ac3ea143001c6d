"""Records the events that webhooks announce, in the transaction that causes them."""
