"""Verifications, singly and in batches, and people's decisions on them."""
