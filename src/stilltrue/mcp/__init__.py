"""The MCP server: parse a tool call, call `Memory` as an agent, return the result."""
