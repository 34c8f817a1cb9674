"""Training the network that tells the pen from all else on the paper."""
