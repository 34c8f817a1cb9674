"""Showing a verification."""
