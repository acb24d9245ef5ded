"""From a text to its checks: what it claims, and what in the project bore that out when it was written."""
