// Gives a script `tolka` and `console`, and returns the function that hands in its result.
(exchange, operations) => {
  // JSON would show a promise, a map and a set as `{}`, and cannot hold half a character.
  const plain = (_, value) => {
    if (value instanceof Promise) throw new TypeError("a promise was passed on without `await`");
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    if (value instanceof Error) return { ...value, message: value.message };
    return typeof value === "string" ? value.toWellFormed() : value;
  };
  const send = (message) => JSON.parse(exchange(JSON.stringify(message, plain)));

  const call = (name) => async (input) => {
    const { value, error } = send({ call: { name, input: input ?? {} } });
    if (error) throw Object.assign(new Error(`${name}: ${error.message}`), { code: error.code });
    return value;
  };
  const known = Object.fromEntries(operations.map((name) => [name, call(name)]));
  // The server says why any other name cannot be called. The language itself looks for these two.
  const isOther = (name) => typeof name === "string" && !(name in known) && !["then", "toJSON"].includes(name);
  globalThis.tolka = new Proxy(known, { get: (_, name) => (isOther(name) ? call(name) : known[name]) });

  const show = (value) => (typeof value === "object" ? JSON.stringify(value, plain) : String(value));
  const log = (...values) => void send({ log: values.map(show).join(" ") });
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };

  return (value) => void send({ returned: { value } });
};
