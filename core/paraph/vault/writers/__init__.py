"""Enrolled writers, their specimens and their templates."""
