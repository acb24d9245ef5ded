"""Ranking notes for a prompt."""
