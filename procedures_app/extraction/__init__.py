"""From runs to drafts: the stored side of `core.mining`."""
