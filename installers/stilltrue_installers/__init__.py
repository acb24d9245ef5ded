"""Wiring the hooks and the MCP server into each harness's settings."""
