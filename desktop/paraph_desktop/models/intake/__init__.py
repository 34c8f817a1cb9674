"""Getting a signature in: from a file, a scanner, the pad or a tablet."""
