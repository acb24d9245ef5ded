"""The memory repo, private state and the index."""
