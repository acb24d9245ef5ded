"""The kinds of check. One more is a module here, named as its spec begins, and a line of `spec._CLASSES`."""
