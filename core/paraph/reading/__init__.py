"""From files to scans, traces and corpora."""
