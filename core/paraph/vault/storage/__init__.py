"""Sealed rows in a database, their keys, and their copies."""
