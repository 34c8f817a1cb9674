"""Training the default engine for scans."""
