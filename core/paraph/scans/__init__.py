"""From a scan to its ink, centred on a canvas."""
