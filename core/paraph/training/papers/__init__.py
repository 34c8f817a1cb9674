"""Training the papers' networks, each by its paper's schedule."""
