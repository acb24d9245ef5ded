"""Memory in more than one place: remotes, sessions' session copies, and erasing a note from them all."""
