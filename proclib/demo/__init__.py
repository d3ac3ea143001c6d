"""The made-up team of `serve --demo`."""
