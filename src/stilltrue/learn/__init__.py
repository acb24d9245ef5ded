"""Learning lessons from sessions."""
