"""Checks: whether a note still holds in a checkout."""
