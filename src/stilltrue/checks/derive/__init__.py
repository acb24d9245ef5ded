"""Between a text and its checks: what it claims, what bore that out when it was written, and how to correct it."""
