// Gives a script `tolka` and `console`, and returns the function that hands in its result.
(exchange, operations) => {
  const send = (message) => JSON.parse(exchange(JSON.stringify(message)));
  const call = (name) => async (input) => {
    const { value, error } = send({ call: { name, input: input ?? {} } });
    if (error) throw Object.assign(new Error(`${name}: ${error.message}`), { code: error.code });
    return value;
  };
  const known = Object.fromEntries(operations.map((name) => [name, call(name)]));
  // The server says why any other name cannot be called.
  const isOther = (name) => typeof name === "string" && name.includes("_") && !(name in known);
  globalThis.tolka = new Proxy(known, { get: (_, name) => (isOther(name) ? call(name) : known[name]) });

  const show = (value) => (typeof value === "object" && !(value instanceof Error) ? JSON.stringify(value) : String(value));
  const log = (...values) => void send({ log: values.map(show).join(" ") });
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };

  return async (result) => void send({ returned: { value: await (typeof result === "function" ? result() : result) } });
};
