"""The clerk's desktop app."""
