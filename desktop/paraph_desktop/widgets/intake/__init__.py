"""Bringing a signature in."""
