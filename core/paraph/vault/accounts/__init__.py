"""Accounts, and every version of their mandates."""
