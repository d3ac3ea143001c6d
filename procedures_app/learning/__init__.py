"""What the worker learns from runs: workflows, guides, written drafts, and the requests that matching knows."""
