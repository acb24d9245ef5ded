"""Notes to and from the files of other tools."""
