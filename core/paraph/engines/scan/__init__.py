"""The default engine for scans."""
