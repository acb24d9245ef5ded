"""The local page: parse a request, call `Memory`, render."""
