// Takes an official TypeScript client from a bare URL through OAuth to a tool call, and then through a refresh.
// usage: node oauth.js CLIENT URL [METADATA_DOCUMENT]
// Prints the page that the user must visit, reads the address that their browser ends at, and prints who it acts as.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createInterface } from "node:readline";

import * as current from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [kind, url, clientMetadataUrl] = process.argv.slice(2);
const library = { client: current, sdk: { Client, StreamableHTTPClientTransport } }[kind];
const redirectUrl = "http://127.0.0.1:1/callback";
const saved = {};
const authProvider = {
  redirectUrl,
  clientMetadataUrl,
  clientMetadata: { client_name: "Registered app", redirect_uris: [redirectUrl] },
  redirectToAuthorization: (page) => console.log(String(page)),
};
for (const name of ["ClientInformation", "Tokens", "CodeVerifier", "DiscoveryState"]) {
  authProvider[`save${name}`] = (value) => void (saved[name] = value);
  authProvider[name[0].toLowerCase() + name.slice(1)] = () => saved[name];
}

const newClient = () => new library.Client({ name: "oauth", version: "1" });
const newTransport = () => new library.StreamableHTTPClientTransport(new URL(url), { authProvider });

const refused = newTransport();
await assert.rejects(newClient().connect(refused));
const lines = createInterface({ input: process.stdin });
const answer = new URL((await once(lines, "line"))[0]).searchParams;
lines.close();
await (kind === "client" ? refused.finishAuth(answer) : refused.finishAuth(answer.get("code"), answer.get("iss")));

const client = newClient();
await client.connect(newTransport());
const whoAmI = async () => (await client.callTool({ name: "get_account", arguments: {} })).structuredContent.credential.id;
const user = await whoAmI();

const { refresh_token } = saved.Tokens;
saved.Tokens = { ...saved.Tokens, access_token: "expired" };
assert.equal(await whoAmI(), user);
assert.notEqual(saved.Tokens.refresh_token, refresh_token);
console.log(user);
await client.close();
