"""Readers of the files in which other tools keep notes for agents."""
