"""From a trace to evenly timed frames, and their alignment."""
