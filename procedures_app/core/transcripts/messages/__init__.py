"""Readers for the message formats of model providers and frameworks, each of which fills a `Conversation`."""
