"""Lifting the pen's ink off the paper: a network, and rules for what it does less well."""
