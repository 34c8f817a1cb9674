"""Verdicts, their evidence and their reviews."""
