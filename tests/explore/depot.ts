/**
 * A depot, in another style than the tracker's: shelves and bins that a PUT makes or replaces, customers whose id is in
 * `Location` and who are deleted softly, queued work, and pages that say whether more follow.
 */

/** Each fault, with the finding that it should give. */
export const FAULTS = {
  spillsOver: "side-effect in putBin",
  ignoresZero: "lost-write in putShelf",
  strangerReplaces: "stranger-access in putShelf",
  keepsBins: "not-deleted in listBins",
  endsEarly: "paging in listBins",
  dropsTags: "side-effect in updateCustomer",
  listsUnmarked: "not-deleted in listCustomers",
  keepsNulled: "lost-write in updateCustomer",
  strangerBills: "stranger-access in billCustomer",
  billsTwice: "server-error in billCustomer",
};

const text = { type: "string" };
const amount = { type: "integer", minimum: 0, maximum: 99 };
const object = (properties, required = undefined) => ({ type: "object", properties, required });
const content = (schema, type = "application/json") => schema && { [type]: { schema } };
const pageOf = (items) => object({ items: { type: "array", items }, has_more: { type: "boolean" } });
const SHELF = { description: text, capacity: amount };
const BIN = { label: text, quantity: amount };
const CUSTOMER = { name: text, note: { ...text, nullable: true }, phone: text, tags: { type: "array", items: text } };
const shelf = object({ shelf: text, ...SHELF });
const bin = object({ bin: text, ...BIN });
const customer = object({ customer_no: { type: "integer" }, archived: { type: "boolean" }, ...CUSTOMER });

function operation(operationId, status, returns = undefined, takes = undefined) {
  const isList = operationId.startsWith("list");
  const isPatch = operationId.startsWith("update");
  const headers = status === 201 ? { Location: { schema: text } } : undefined;
  return {
    operationId,
    parameters: isList ? ["offset", "limit"].map((name) => ({ name, in: "query", schema: { type: "integer" } })) : [],
    requestBody: takes &&
      { required: true, content: content(takes, isPatch ? "application/merge-patch+json" : undefined) },
    responses: { [status]: { description: "Done", headers, content: content(returns) } },
  };
}

const inPath = (...names) => names.map((name) => ({ name, in: "path", required: true, schema: text }));

export const DESCRIPTION = {
  openapi: "3.0.3",
  info: { title: "Depot", version: "1" },
  security: [{ token: [] }],
  components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  paths: {
    "/shelves/{shelf}": {
      parameters: inPath("shelf"),
      get: operation("getShelf", 200, shelf),
      put: operation("putShelf", 200, shelf, object(SHELF, ["capacity"])),
      delete: operation("deleteShelf", 202),
    },
    "/shelves/{shelf}/bins": { parameters: inPath("shelf"), get: operation("listBins", 200, pageOf(bin)) },
    "/shelves/{shelf}/bins/{bin}": {
      parameters: inPath("shelf", "bin"),
      get: operation("getBin", 200, bin),
      put: operation("putBin", 200, bin, object(BIN, ["quantity"])),
      delete: operation("deleteBin", 204),
    },
    "/customers": {
      get: operation("listCustomers", 200, pageOf(customer)),
      post: operation("addCustomer", 201, undefined, object(CUSTOMER, ["name"])),
    },
    "/customers/{customer_no}": {
      parameters: inPath("customer_no"),
      get: operation("getCustomer", 200, customer),
      patch: operation("updateCustomer", 204, undefined, object(CUSTOMER)),
      delete: operation("deleteCustomer", 204),
    },
    "/customers/{customer_no}:bill": { parameters: inPath("customer_no"), post: operation("billCustomer", 202) },
  },
};

const answer = (status, headers = undefined) => new Response(null, { status, headers });

function fits(value, schema) {
  if (schema === amount) return Number.isInteger(value) && value >= 0 && value <= 99;
  if (schema.type === "string") return typeof value === "string" || (value === null && schema.nullable);
  return Array.isArray(value) && value.every((tag) => typeof tag === "string");
}

const isValid = (body, fields) =>
  Object.entries(body).every(([key, value]) => key in fields && fits(value, fields[key]));

/** Only the digits of a phone number are kept. */
const tidied = (body) => "phone" in body ? { ...body, phone: body.phone.replace(/\D/g, "") } : body;

export class Depot {
  faults = new Set();
  shelves = new Map();
  /** The first page is full from the start. */
  customers = Array.from({ length: 10 }, (_, index) => ({ customer_no: index + 1, name: "Old", archived: false }));
  #billed = new Set();
  #oldBins = new Map();
  #server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => this.#handle(request));
  url = `http://127.0.0.1:${this.#server.addr.port}`;

  get liveCustomers() {
    return this.customers.filter(({ archived }) => !archived);
  }

  async #handle(request) {
    const { method, headers, url } = request;
    const { pathname, searchParams } = new URL(url);
    const body = await request.json().catch(() => ({}));
    const [, root, key, bins, binKey] = pathname.split("/");
    const user = /^Bearer (owner|other)-token$/.exec(headers.get("authorization") ?? "")?.[1];
    if (!user) return answer(401);
    const isLetIn = this.faults.has("strangerReplaces") && method === "PUT" && !bins && this.shelves.has(key);
    const mayBill = this.faults.has("strangerBills") && pathname.endsWith(":bill");
    if (user !== "owner" && !isLetIn && !mayBill) return answer(403);
    if (root === "customers") {
      return key ? this.#onCustomer(method, key, body) : this.#onCustomers(method, body, searchParams);
    }
    if (!bins) return this.#onShelf(method, key, body);
    const held = this.shelves.get(key)?.bins;
    if (!held) return answer(404);
    if (binKey) return this.#onBin(method, held, binKey, body);
    return this.#page([...held.values()], searchParams, this.faults.has("endsEarly"));
  }

  #page(all, searchParams, endsEarly = false) {
    const start = Math.max(0, Number(searchParams.get("offset")) || 0);
    const end = start + Math.max(1, Number(searchParams.get("limit")) || 10);
    return Response.json({ items: all.slice(start, end), has_more: end + Number(endsEarly && start > 0) < all.length });
  }

  #onShelf(method, key, body) {
    const old = this.shelves.get(key);
    if (method === "PUT") {
      if (!("capacity" in body) || !isValid(body, SHELF)) return answer(400);
      const isIgnored = this.faults.has("ignoresZero") && old && body.capacity === 0;
      const shown = { shelf: key, ...body, capacity: isIgnored ? old.shown.capacity : body.capacity };
      this.shelves.set(key, { shown, bins: old?.bins ?? this.#oldBins.get(key) ?? new Map() });
      return Response.json(shown);
    }
    if (!old) return answer(404);
    if (method === "GET") return Response.json(old.shown);
    if (this.faults.has("keepsBins")) this.#oldBins.set(key, old.bins);
    setTimeout(() => this.shelves.get(key) === old && this.shelves.delete(key), 15);
    return answer(202);
  }

  #onBin(method, held, key, body) {
    if (method === "PUT") {
      if (!("quantity" in body) || !isValid(body, BIN)) return answer(400);
      const spills = this.faults.has("spillsOver") && held.has(key);
      for (const other of spills ? held.values() : []) other.quantity = body.quantity;
      held.set(key, { bin: key, ...body });
    }
    if (!held.has(key)) return answer(404);
    if (method !== "DELETE") return Response.json(held.get(key));
    held.delete(key);
    return answer(204);
  }

  #onCustomers(method, body, searchParams) {
    if (method === "GET") {
      const lastDeleted = this.faults.has("listsUnmarked") ? this.customers.findLast((one) => one.archived) : undefined;
      const listed = this.customers.filter((one) => !one.archived || one === lastDeleted);
      return this.#page(listed.map((one) => ({ ...one, archived: false })), searchParams);
    }
    if (!("name" in body) || !isValid(body, CUSTOMER)) return answer(400);
    const number = this.customers.length + 1;
    this.customers.push({ customer_no: number, archived: false, ...tidied(body) });
    return answer(201, { Location: `/customers/${number}` });
  }

  #onCustomer(method, key, body) {
    const found = this.customers[Number.parseInt(key) - 1];
    if (found && method === "GET") return Response.json(found);
    if (!found || found.archived) return answer(404);
    if (method === "POST") {
      if (this.#billed.has(found)) return answer(this.faults.has("billsTwice") ? 500 : 409);
      setTimeout(() => this.#billed.add(found), 50);
      return answer(202);
    }
    if (this.faults.has("keepsNulled") && body.note === null) delete body.note;
    if (method === "DELETE") found.archived = true;
    else if (!isValid(body, CUSTOMER)) return answer(400);
    else Object.assign(found, this.faults.has("dropsTags") ? { tags: [] } : {}, tidied(body));
    return answer(204);
  }

  [Symbol.asyncDispose]() {
    return this.#server.shutdown();
  }
}
