"""Word lists and patterns: how people phrase what lasts, and what does not."""
