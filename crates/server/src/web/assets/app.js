// Conveniences on top of pages that work without them. Each is switched on by a `data-` attribute in a template.

/**
 * @template {keyof DocumentEventMap} Type
 * @param {Type} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: DocumentEventMap[Type]) => void} listener
 */
function on(type, selector, listener) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element ? event.target.closest(selector) : null;
    if (element instanceof HTMLElement) listener(element, event);
  });
}

/** @param {Response} response */
async function parse(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/**
 * Shows times in the reader's own zone, and what is of use only with a script.
 * @param {ParentNode} root
 */
function enhance(root) {
  for (const time of root.querySelectorAll("time")) {
    time.title = time.textContent;
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  }
  // Browsers offer the clipboard only over HTTPS and on this computer.
  const revealed = navigator.clipboard ? "[data-needs-script], [data-copy]" : "[data-needs-script]";
  for (const element of root.querySelectorAll(revealed)) element.removeAttribute("hidden");
}

/**
 * A file may be dropped anywhere on the page, since a near miss would otherwise open it in place of the page.
 * @param {Element} zone
 */
function watchDrops(zone) {
  const [input, title] = [zone.querySelector("input"), zone.querySelector("strong")];
  if (!input || !title) return;
  const invitation = title.textContent;
  const showName = () => (title.textContent = input.files?.[0]?.name ?? invitation);
  zone.classList.add("names-file");
  input.addEventListener("change", showName);
  addEventListener("pageshow", showName);
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("is-over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("is-over"));
  document.addEventListener("drop", (event) => {
    const files = event.dataTransfer?.files;
    if (!files?.length) return;
    event.preventDefault();
    zone.classList.remove("is-over");
    input.closest("details")?.setAttribute("open", "");
    if (files.length > 1) {
      input.value = "";
      title.textContent = "Drop one file at a time, or a ZIP of several";
      return;
    }
    input.files = files;
    showName();
  });
}

/**
 * Renews an element every `data-live` seconds. Once the page no longer has it, the work is over.
 * @param {HTMLElement} element
 */
async function keepLive(element) {
  const address = location.pathname + location.search;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 1000 * Number(element.dataset.live)));
    if (document.hidden) continue;
    const response = await fetch(address).catch(() => null);
    // The server may be restarting.
    if (!response || response.status >= 500 || response.status === 429) continue;
    const renewed = (await parse(response)).getElementById(element.id);
    if (!renewed) return location.replace(address);
    element.replaceChildren(...renewed.childNodes);
  }
}

/**
 * Sends a segment's form, and puts the server's new row in place of the old one.
 * @param {HTMLFormElement} form
 * @param {boolean} goesOn Whether to open the next segment after this one is saved.
 */
async function saveInPlace(form, goesOn) {
  const row = form.closest("article");
  if (!row || row.ariaBusy) return;
  row.ariaBusy = "true";
  const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  const response = await fetch(form.action, { method: "POST", body, headers: { "Tolka-Part": "row" } }).catch(() => null);
  const answer = response && (await parse(response));
  const renewed = response?.ok ? answer?.getElementById(row.id) : null;
  row.ariaBusy = null;
  if (!renewed) {
    const reason = response?.redirected ? "Sign in again in another tab, then copy your text and reload." : null;
    return showProblem(form, reason ?? answer?.querySelector("[role=alert]")?.textContent ?? "The server did not answer.");
  }
  row.replaceWith(renewed);
  enhance(renewed);
  const editing = renewed.querySelector("[role=alert]") ? renewed : goesOn ? renewed.nextElementSibling : null;
  editing?.querySelector("details")?.setAttribute("open", "");
  (editing?.querySelector("textarea") ?? renewed).focus();
}

/**
 * @param {HTMLFormElement} form
 * @param {string} reason
 */
function showProblem(form, reason) {
  const message = form.querySelector(".problem") ?? form.appendChild(document.createElement("p"));
  Object.assign(message, { className: "message problem", role: "alert", textContent: `Not saved. ${reason}` });
}

on("submit", "form[data-in-place]", (form, event) => {
  event.preventDefault();
  if (form instanceof HTMLFormElement) saveInPlace(form, false);
});

on("keydown", "form:has(textarea:focus)", (form, event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || !(form instanceof HTMLFormElement)) return;
  event.preventDefault();
  if (!form.hasAttribute("data-in-place")) form.requestSubmit();
  else if (form.reportValidity()) saveInPlace(form, true);
});

on("click", ".actions summary", (summary) => {
  requestAnimationFrame(() => summary.parentElement?.querySelector("textarea")?.focus());
});

// A code from the legend goes around the selected words, or else where the cursor is.
on("click", "[data-start]", (button) => {
  const box = button.closest("form")?.querySelector("textarea");
  if (!box) return;
  const { start = "", end = "" } = button.dataset;
  box.setRangeText(end, box.selectionEnd, box.selectionEnd);
  const cursor = box.selectionStart + start.length;
  box.setRangeText(start, box.selectionStart, box.selectionStart);
  box.setSelectionRange(cursor, cursor);
  box.focus();
});

on("click", "[data-copy]", async (button) => {
  await navigator.clipboard.writeText(button.previousElementSibling?.textContent ?? "");
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 2000);
});

// A slow form says that it is working, and cannot be sent twice.
on("submit", "form[data-busy]", (form, event) => {
  if (form.ariaBusy) return event.preventDefault();
  const button = event.submitter ?? form.querySelector("button.primary");
  if (!button) return;
  const label = button.textContent;
  [form.ariaBusy, button.textContent] = ["true", form.dataset.busy ?? label];
  addEventListener("pageshow", () => ([form.ariaBusy, button.textContent] = [null, label]), { once: true });
});

addEventListener("beforeunload", (event) => {
  const boxes = [...document.querySelectorAll("textarea")].filter((box) => box.closest("form[data-in-place]"));
  if (boxes.some((box) => box.value !== box.defaultValue)) event.preventDefault();
});

enhance(document);
document.querySelectorAll("[data-drop-zone]").forEach(watchDrops);
for (const element of document.querySelectorAll("[data-live]")) {
  if (element instanceof HTMLElement) keepLive(element);
}
