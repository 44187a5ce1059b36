"""Probing someone else's code."""
