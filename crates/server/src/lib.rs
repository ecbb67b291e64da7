//! Thin adapters that offer the operations over MCP.
