"""Measures how well procedures work, and suggests changes to them."""
