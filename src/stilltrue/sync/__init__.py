"""Memory in more than one place: remotes, sessions' checkouts, and erasing a note from them all."""
