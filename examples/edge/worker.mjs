// A Cloudflare worker that recommends from the first view of model.pcmf.
//
//   GET  /recommend?user=42&count=10
//   POST /recommend   { "clicks": ["318", "858"], "count": 10 }   or   { "cells": { "318": 5 } }
import { load, PcmfError } from "pcmf/serve";
import bytes from "./model.pcmf";

const MOST_BODY_BYTES = 64 * 1024;
const MOST_CELLS = 1000;
const MOST_COUNT = 100;

const model = load(bytes, { borrow: true });
const [view] = model.views;

/** In a view of ratings, a click counts as the best rating. */
const CLICK = view.kind === "implicit" ? 1 : 5;

function refusal(status, error) {
  return Response.json({ error }, { status });
}

/** Reads no further than the limit, whatever the Content-Length says. */
async function readJson(request) {
  const chunks = [];
  let length = 0;
  for await (const chunk of request.body ?? []) {
    length += chunk.length;
    if (length > MOST_BODY_BYTES) throw refusal(413, `The body is longer than ${MOST_BODY_BYTES} bytes.`);
    chunks.push(chunk);
  }
  return new Response(new Blob(chunks)).json().catch(() => {
    throw refusal(400, "The body is not JSON.");
  });
}

function recommend(who, count = 10) {
  if (count > MOST_COUNT) throw refusal(400, `count must be at most ${MOST_COUNT}.`);
  return Response.json({ items: model.recommend(view.name, who, { count }), ignored: who.ignored });
}

function forUser({ searchParams }) {
  const user = searchParams.get("user");
  if (user === null) throw refusal(400, "Give ?user=ID, or POST a visitor's clicks.");
  if (!model.has(view.rowSet, user)) throw refusal(404, "This user is not in the model. POST their clicks instead.");
  return recommend(user, Number(searchParams.get("count") ?? 10));
}

function forVisitor(body) {
  const given = body?.clicks ?? body?.cells;
  if (typeof given !== "object" || given === null || Array.isArray(given) !== (given === body.clicks)) {
    throw refusal(400, 'Give "clicks", a list of ids, or "cells", an object of values by id.');
  }
  const cells = body.clicks ? [...new Set(given)].map((id) => [id, CLICK]) : Object.entries(given);
  if (cells.length > MOST_CELLS) throw refusal(413, `Give at most ${MOST_CELLS} cells.`);
  return recommend(model.foldIn(view.rowSet, { [view.name]: cells }), body.count);
}

export default {
  async fetch(request) {
    const url = new URL(request.url);
    try {
      if (url.pathname !== "/recommend") return refusal(404, "The only path is /recommend.");
      if (request.method === "GET") return forUser(url);
      return request.method === "POST" ? forVisitor(await readJson(request)) : refusal(405, "Use GET or POST.");
    } catch (error) {
      if (error instanceof Response) return error;
      if (error instanceof PcmfError) return refusal(400, error.message);
      throw error;
    }
  },
};
