"""The commands that need a vault."""
