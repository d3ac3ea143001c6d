"""Import, export and agent templates."""
