"""The one way in for every write."""
