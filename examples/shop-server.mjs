// usage: node examples/shop-server.mjs [MODEL] [PORT]
//
// Keeps the first view of a model of clicks or purchases live. It has no passwords, so it listens to this machine only.
//
//   GET    /recommend?user=c0&count=3
//   POST   /events     [{ "user": "c0", "item": "tea-2", "count": 1 }]
//   DELETE /user?user=c0
//   GET    /journal        { "position": 42 }: note it when you export the data for a fit
//   PUT    /model?since=42 the bytes of that fit. All deletions, and the events after that position, are applied to it.
//   GET    /model          the bytes, to keep
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { buffer, json } from "node:stream/consumers";
import { fit, load, PcmfError, remove } from "pcmf";
import { shop } from "./shop-data.mjs";
import { Journal, withEvents } from "./shop-journal.mjs";

const MOST_BODY_BYTES = { POST: 2 ** 20, PUT: 2 ** 30 };

class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

function checked(candidate) {
  if (candidate.views[0].kind === "implicit") return candidate;
  throw new Refusal(400, "The model's first view must be of clicks or purchases.");
}

const [path, port = 8080] = process.argv.slice(2);
// A model never changes, so replacing this one variable swaps it whole, and a request that fails leaves it as it was.
let model = checked(path ? load(readFileSync(path)) : await fit(shop));
const [{ name: view, rowSet: users }] = model.views;
const journal = new Journal();
/** The journal's position in each model that was handed out, by its digest. */
const handedOut = new Map();

const digestOf = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** Unless it is told, the server takes a model to have none of the journal's events. */
function positionOf(bytes, query) {
  const since = query.has("since")
    ? Number(query.get("since") || Number.NaN)
    : (handedOut.get(digestOf(bytes)) ?? journal.start);
  if (Number.isInteger(since) && since >= journal.start && since <= journal.position) return since;
  throw new Refusal(409, `The model must be of a position from ${journal.start} to ${journal.position}. Fit it again.`);
}

function userOf(query) {
  if (query.has("user")) return query.get("user");
  throw new Refusal(400, "Give ?user=ID.");
}

const routes = {
  "GET /recommend": (_, query) => model.recommend(view, userOf(query), { count: Number(query.get("count") ?? 10) }),
  "POST /events": async (request) => {
    const events = await json(request).catch(() => undefined);
    if (!Array.isArray(events)) throw new Refusal(400, "The body must be a JSON array of events.");
    const counted = events.map((event) => ({ count: 1, ...event }));
    model = withEvents(model, counted);
    journal.addEvents(counted);
    return model.views;
  },
  "DELETE /user": (_, query) => {
    model = remove(model, users, [userOf(query)]);
    journal.addDeletion(userOf(query));
    return model.views;
  },
  "GET /journal": () => ({ position: journal.position }),
  "GET /model": () => {
    const bytes = model.save();
    handedOut.set(digestOf(bytes), journal.position);
    return bytes;
  },
  "PUT /model": async (request, query) => {
    const bytes = await buffer(request);
    const next = checked(load(bytes));
    if (next.views[0].name !== view || next.views[0].rowSet !== users)
      throw new Refusal(400, `The model's first view must be ${view}, with rows of ${users}.`);
    const since = positionOf(bytes, query);
    model = journal.applyTo(next, since);
    journal.dropUpTo(since);
    return model.views;
  },
};

async function answer(request) {
  const { pathname, searchParams } = new URL(request.url, "http://localhost");
  const route = routes[`${request.method} ${pathname}`];
  if (!route) throw new Refusal(404, `The routes are ${Object.keys(routes).join(", ")}.`);
  const most = MOST_BODY_BYTES[request.method];
  if (most && !(Number(request.headers["content-length"]) <= most))
    throw new Refusal(413, `Give a Content-Length of at most ${most}.`);
  return route(request, searchParams);
}

const server = createServer(async (request, response) => {
  const result = await answer(request).catch((error) => {
    response.statusCode = error.status ?? (error instanceof PcmfError ? 400 : 500);
    return { error: error.message };
  });
  const isBytes = result instanceof Uint8Array;
  response.setHeader("content-type", isBytes ? "application/octet-stream" : "application/json");
  response.end(isBytes ? result : JSON.stringify(result));
});
server.listen(Number(port), "127.0.0.1", () => console.log(`Listening on http://127.0.0.1:${server.address().port}`));
