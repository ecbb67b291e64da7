//! An MCP client for several servers, and the tool loop of a model.
