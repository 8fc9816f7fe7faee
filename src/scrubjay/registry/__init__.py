"""The forms of skills and MCP servers, and how those that are activated reach OpenCode."""
