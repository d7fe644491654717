"""What the panel knows and does, with no Qt in it."""
