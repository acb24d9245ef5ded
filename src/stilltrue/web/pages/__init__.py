"""One module for each part of the page. A view takes a `PageRequest` and returns a response."""
