"""layoutkit as an MCP server."""
