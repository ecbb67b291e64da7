// Takes a file through upload, plan, approval and download with an official TypeScript client.
// usage: node flow.js CLIENT SOURCE OUTPUT, with TOLKA_URL and TOLKA_API_KEY set. Prints the protocol version.
import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { basename } from "node:path";

import * as current from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [kind, source, output] = process.argv.slice(2);
const library = { client: current, sdk: { Client, StreamableHTTPClientTransport } }[kind];
const options = kind === "client" ? { versionNegotiation: { mode: "auto" } } : {};
const client = new library.Client({ name: "flow", version: "1" }, options);
const transport = new library.StreamableHTTPClientTransport(new URL(`${process.env.TOLKA_URL}/mcp`), {
  requestInit: { headers: { Authorization: `Bearer ${process.env.TOLKA_API_KEY}` } },
});

async function call(name, input) {
  const result = await client.callTool({ name, arguments: input });
  assert(!result.isError, result.content[0].text);
  return result.structuredContent;
}

await client.connect(transport);
assert((await client.listTools()).tools.some((tool) => tool.name === "create_upload_url"));
assert.equal((await client.listPrompts()).prompts.length, 3);

const body = await readFile(source);
const upload = await call("create_upload_url", { filename: basename(source), size_bytes: body.length });
assert((await fetch(upload.upload_url, { method: upload.method, headers: upload.headers, body })).ok);

const { id: batch_id } = await call("create_translation", { upload_id: upload.upload_id });
const { plan_revision } = await call("plan_translation", { batch_id, target_languages: ["de"] });
await call("approve_translation", { batch_id, expected_plan_revision: plan_revision });
assert.equal((await call("get_batch", { batch_id, wait_seconds: 50 })).status, "completed");

const { download_url } = await call("get_batch_result_link", { batch_id });
await writeFile(output, (await fetch(download_url)).body);
console.log(transport.protocolVersion);
await client.close();
