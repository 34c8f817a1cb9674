"""Folders and zips of many writers' signatures."""
