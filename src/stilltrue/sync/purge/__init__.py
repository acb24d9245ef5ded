"""Erasing a note for good: from the files, from history, and from what is left around them."""
