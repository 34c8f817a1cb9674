"""What made-up paper is made of. The detector and the cleaner both learn from it."""
