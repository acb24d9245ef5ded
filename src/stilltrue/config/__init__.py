"""Where things are, and which settings apply."""
