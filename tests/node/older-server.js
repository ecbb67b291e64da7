// An MCP server from before 2026-07-28, on standard input and output, for the tests of `tolka chat`.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "older", version: "1.0.0" });
const result = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const properties = { copies: { type: "integer" }, size: { type: "string", enum: ["A4", "A5"], default: "A4" } };
const question = { message: "How to print?", requestedSchema: { type: "object", properties } };

server.registerTool("environment", {}, () => result(process.env));
server.registerTool("ask", {}, async () => result(await server.server.elicitInput(question)));
server.registerTool("die", {}, () => process.exit(1));
await server.connect(new StdioServerTransport());
