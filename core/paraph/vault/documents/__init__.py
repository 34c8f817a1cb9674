"""Cheques and forms that are presented on an account."""
