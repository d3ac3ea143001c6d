"""Readers for the session logs of coding agents, each of which fills a `Conversation`."""
