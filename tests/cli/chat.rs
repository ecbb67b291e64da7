//! Chatting with a model that uses MCP servers.
