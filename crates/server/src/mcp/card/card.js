// Shows a result of show_translation. It speaks JSON-RPC with the host, and writes every text as a text node.

/**
 * @typedef {{ tier: string, engine: string, host: string, remote: boolean, credits: number }} Tier
 * @typedef {{ summary: string, source_language: string, not_included: string[], warnings: string[], engines: Tier[] }} Plan
 * @typedef {{ location: string, language: string, source: string, target: string | null,
 *   codes: Record<string, string>, issues: { message: string }[] }} Segment
 * @typedef {{ id: string, name: string, status: string, waiting_for?: string, plan: Plan | null,
 *   progress: { percent: number }, report: Record<string, number>, credits_charged: number,
 *   error: { message: string } | null, segments: Segment[], right_to_left: string[], page_url: string | null }} Batch
 * @typedef {{ isError?: boolean, structuredContent?: Batch, content?: { text?: string }[] }} ToolResult
 * @typedef {{ theme?: string, styles?: { variables?: Record<string, string | undefined> } }} HostContext
 * @typedef {{ hostContext?: HostContext, hostCapabilities?: { openLinks?: object, serverTools?: object } }} Host
 */

const REFRESH_MILLISECONDS = 3000;
const ENTITIES = new Map([["&lt;", "<"], ["&gt;", ">"], ["&amp;", "&"]]);
const languageNames = new Intl.DisplayNames("en", { type: "language" });

/** @type {Map<number, (result: unknown) => void>} */
const awaited = new Map();
let lastId = 0;
let refresh = 0;
/** @type {Host} */
let host = {};

/** @param {object} message */
function post(message) {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

/**
 * @param {string} method
 * @param {object} params
 * @returns {Promise<unknown>} The result, or nothing if the host refuses.
 */
function request(method, params) {
  post({ id: ++lastId, method, params });
  return new Promise((resolve) => awaited.set(lastId, resolve));
}

/**
 * @param {string} tag
 * @param {Partial<Pick<HTMLElement, "className" | "lang" | "dir" | "title" | "onclick"> & { max: number, value: number }>} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @param {string} name */
function label(name) {
  return name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/**
 * @param {number} number
 * @param {string} noun
 */
function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * A segment's text, with each code as what it stands for.
 * @param {string} wire
 * @param {Record<string, string>} codes
 * @param {string} language
 * @param {Batch} batch
 */
function wording(wire, codes, language, batch) {
  const root = element("p", { lang: language, dir: batch.right_to_left.includes(language) ? "rtl" : "ltr" });
  let inside = root;
  for (const piece of wire.split(/(<\/?[gx]\d+\/?>|&(?:lt|gt|amp);)/)) {
    const title = codes[piece.replace(/\D/g, "")]?.trim() || "¶";
    if (piece.startsWith("<x")) inside.append(element("bdi", { className: "code", dir: "ltr" }, title));
    else if (piece.startsWith("<g")) {
      const name = element("bdi", { className: "pair-label", dir: "ltr" }, title);
      inside = inside.appendChild(element("span", { className: "pair", title }, name));
    } else if (piece.startsWith("</g")) inside = inside.parentElement ?? root;
    else inside.append(ENTITIES.get(piece) ?? piece);
  }
  return root;
}

/**
 * @param {string} heading
 * @param {string[]} items
 */
function warnings(heading, items) {
  const list = element("ul", {}, ...items.map((item) => element("li", {}, item)));
  return items.length ? [element("section", { className: "warning" }, element("h2", {}, heading), list)] : [];
}

/** @param {Tier} tier */
function price({ tier, credits, engine, remote, host }) {
  const place = remote ? `The text is sent to ${host}.` : "The text stays where Tolka runs.";
  const heading = element("h2", {}, `${label(tier)}: ${credits ? count(credits, "credit") : "free"}`);
  return element("div", {}, heading, element("p", { className: "muted" }, `Engine: ${engine}. ${place}`));
}

/** @param {Batch} batch */
function standing({ status, plan, progress, report, credits_charged, error }) {
  if (status === "awaiting_approval") return [element("div", { className: "tiers" }, ...(plan?.engines ?? []).map(price))];
  if (status === "translating") return [element("progress", { max: 100, value: progress.percent })];
  if (status !== "completed") return warnings("It stopped", error ? [error.message] : []);
  const counts = ["translated", "reused", "flagged", "failed"].map((name) => `${report[name].toLocaleString("en")} ${name}`);
  return [element("p", { className: "muted" }, `Segments: ${counts.join(", ")}. ${count(credits_charged, "credit")} spent.`)];
}

/** @param {Batch} batch */
function preview(batch) {
  const from = batch.plan?.source_language ?? "";
  // Until something is translated, the segments of every language read the same.
  const shown = batch.segments.filter(({ target, language }) => target !== null || language === batch.segments[0].language);
  return shown.map(({ location, language, source, target, codes, issues }) => {
    const place = target === null ? location : `${location} · ${languageNames.of(language)}`;
    const row = element("div", { className: "segment" }, element("p", { className: "muted" }, place));
    row.append(wording(source, codes, from, batch));
    if (target !== null) row.append(wording(target, codes, language, batch));
    row.append(...issues.map(({ message }) => element("p", { className: "warning" }, message)));
    return row;
  });
}

/** @param {Node[]} nodes */
function display(...nodes) {
  clearTimeout(refresh);
  document.querySelector("main")?.replaceChildren(...nodes);
}

/** @param {ToolResult} result */
function show({ isError, structuredContent: batch, content }) {
  if (isError || !batch) return display(element("p", { className: "warning" }, batch?.error?.message ?? content?.[0]?.text ?? ""));
  const { plan, page_url: url } = batch;
  const open = element("button", { onclick: () => request("ui/open-link", { url }) }, "Open in Tolka");
  display(
    element("header", {}, element("h1", { dir: "auto" }, batch.name), element("span", { className: "badge" }, label(batch.status))),
    element("p", {}, plan?.summary ?? "There is no plan yet. Say which languages you want."),
    ...warnings("Not included", plan?.not_included ?? []),
    ...warnings("Take care", plan?.warnings ?? []),
    ...standing(batch),
    ...preview(batch),
    ...(url && host.hostCapabilities?.openLinks ? [open] : []),
  );
  if (batch.status === "translating" && !batch.waiting_for && host.hostCapabilities?.serverTools) {
    refresh = setTimeout(async () => {
      const renewed = await request("tools/call", { name: "show_translation", arguments: { batch_id: batch.id } });
      if (renewed) show(/** @type {ToolResult} */ (renewed));
    }, REFRESH_MILLISECONDS);
  }
}

/** @param {HostContext} context */
function adopt({ theme, styles }) {
  const { style } = document.documentElement;
  if (theme) style.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) style.setProperty(name, value ?? null);
}

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result } = data;
  if (!method) {
    awaited.get(id)?.(result);
    awaited.delete(id);
  } else if (method === "ui/notifications/tool-result") show(params);
  else if (method === "ui/notifications/tool-cancelled") display(element("p", { className: "muted" }, "Cancelled."));
  else if (method === "ui/notifications/host-context-changed") adopt(params);
  else if (method === "ping" || method === "ui/resource-teardown") post({ id, result: {} });
  else if (id !== undefined) post({ id, error: { code: -32601, message: `The card has no method ${method}.` } });
});

const greeting = {
  protocolVersion: "2026-01-26",
  appInfo: { name: "Tolka", version: "1" },
  appCapabilities: { availableDisplayModes: ["inline"] },
};
host = /** @type {Host | undefined} */ (await request("ui/initialize", greeting)) ?? {};
adopt(host.hostContext ?? {});
post({ method: "ui/notifications/initialized", params: {} });
new ResizeObserver(() => {
  const { width, height } = document.body.getBoundingClientRect();
  post({ method: "ui/notifications/size-changed", params: { width: Math.ceil(width), height: Math.ceil(height) } });
}).observe(document.body);
