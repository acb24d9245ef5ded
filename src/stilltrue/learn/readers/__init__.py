"""One transcript reader for each harness."""
