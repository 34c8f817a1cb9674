"""Accounts and their mandates."""
