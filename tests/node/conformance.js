// Runs the conformance suite, which cannot send a credential, through a loopback proxy that adds one.
// usage: node conformance.js ARGUMENT..., with TOLKA_URL and TOLKA_API_KEY set.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { join } from "node:path";

const { hostname, port } = new URL(process.env.TOLKA_URL);
const proxy = createServer((incoming, outgoing) => {
  // The raw headers keep `Host` and any repeats, which the suite tests.
  const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${process.env.TOLKA_API_KEY}`];
  const forwarded = request({ hostname, port, path: incoming.url, method: incoming.method, headers }, (answer) => {
    outgoing.writeHead(answer.statusCode, answer.rawHeaders);
    answer.pipe(outgoing);
  });
  forwarded.on("error", () => outgoing.destroy());
  outgoing.on("close", () => forwarded.destroy());
  incoming.pipe(forwarded);
});
await once(proxy.listen(0, "127.0.0.1"), "listening");

const suite = join(import.meta.dirname, "node_modules/.bin/conformance");
const url = `http://127.0.0.1:${proxy.address().port}/mcp`;
const child = spawn(process.execPath, [suite, "server", "--url", url, ...process.argv.slice(2)], { stdio: "inherit" });
const [status] = await once(child, "exit");
process.exit(status ?? 1);
