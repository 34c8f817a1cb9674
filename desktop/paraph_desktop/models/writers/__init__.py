"""Enrolling writers and finding them."""
