"""Lets writers (agents or language models) improve drafts: gives them briefs, and checks their proposals."""
