/** A small task tracker with its description. It is sound, in awkward but honest ways, unless faults are planted. */

/** Each fault, with the check that should find it. */
export const FAULTS = {
  closeTwice: "server-error",
  orphanCrash: "server-error",
  wrongType: "schema-violation",
  lostUpdate: "lost-write",
  unlisted: "not-listed",
  staleList: "stale-list",
  wipesNote: "side-effect",
  halfApplied: "refusal-changed",
  undeleted: "not-deleted",
  anyParent: "wrong-parent",
  overlappingPages: "paging",
  openRead: "anonymous-access",
  strangerDeletes: "stranger-access",
  racingCreate: "duplicate-race",
};

const text = { type: "string" };
const name = { type: "string", minLength: 1, maxLength: 40 };
const id = { type: "integer" };
const object = (properties, required = undefined) => ({ type: "object", properties, required });
const content = (schema) => ({ "application/json": { schema } });
const ref = (schema) => ({ $ref: `#/components/schemas/${schema}` });
const query = (...names) => names.map((one) => ({ name: one, in: "query", schema: one === "cursor" ? text : id }));
const BOARD = { name, about: text, colour: text };
const TASK = { title: name, note: text, points: { type: "integer", minimum: 0, maximum: 9 } };

function operation(operationId, status, returns = undefined, takes = undefined, parameters = undefined) {
  return {
    operationId,
    parameters,
    requestBody: takes && { required: true, content: content(takes) },
    responses: { [status]: { description: "Done", content: returns && content(returns) } },
  };
}

const inPath = (...names) => names.map((one) => ({ name: one, in: "path", required: true, schema: id }));

export const DESCRIPTION = {
  openapi: "3.0.3",
  info: { title: "Tracker", version: "1" },
  security: [{ token: [] }],
  components: {
    securitySchemes: { token: { type: "http", scheme: "bearer" } },
    schemas: {
      Board: object({ id, ...BOARD, slug: text, visits: id, deleted: { type: "boolean" } }, ["id"]),
      Task: object({ id, ...TASK, state: text }, ["id"]),
    },
  },
  paths: {
    "/health": { get: { ...operation("health", 200, object({})), security: [] } },
    "/logout": { post: operation("logout", 204) },
    "/boards": {
      get: operation(
        "listBoards",
        200,
        object({ data: { type: "array", items: ref("Board") } }),
        undefined,
        query("cursor", "limit"),
      ),
      post: operation("createBoard", 201, ref("Board"), object(BOARD, ["name"])),
    },
    "/boards/{boardId}": {
      parameters: inPath("boardId"),
      get: operation("getBoard", 200, ref("Board")),
      patch: operation("updateBoard", 200, ref("Board"), object(BOARD)),
      delete: operation("deleteBoard", 204),
    },
    "/boards/{boardId}/tasks": {
      parameters: inPath("boardId"),
      get: operation("listTasks", 200, { type: "array", items: ref("Task") }, undefined, query("page", "limit")),
      post: operation("createTask", 201, ref("Task"), object(TASK, ["title"])),
    },
    "/boards/{boardId}/tasks/{taskId}": {
      parameters: inPath("boardId", "taskId"),
      get: operation("getTask", 200, ref("Task")),
      patch: operation("updateTask", 200, ref("Task"), object(TASK)),
      delete: operation("deleteTask", 204),
    },
    "/boards/{boardId}/tasks/{taskId}/close": {
      parameters: inPath("boardId", "taskId"),
      post: operation("closeTask", 200, ref("Task")),
    },
  },
};

const answer = (status, body = undefined) => body ? Response.json(body, { status }) : new Response(null, { status });

function isValid(field, value) {
  if (field === "points") return Number.isInteger(value) && value >= 0 && value <= 9;
  return typeof value === "string" && (!["name", "title"].includes(field) || (value.length > 0 && value.length <= 40));
}

/** Boards are deleted softly, colours are tidied, and `slug` and `visits` are computed. */
export class Tracker {
  faults = new Set();
  /** A task's first read after a write gives what the read before it gave. */
  lags = false;
  /** Every request with this number gets a 429. */
  throttlesEvery = Infinity;
  requests = 0;
  logouts = 0;
  onTaskRead = undefined;
  boards = new Map();
  #lastId = 0;
  #server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => this.#handle(request));
  url = `http://127.0.0.1:${this.#server.addr.port}`;

  get liveBoards() {
    return [...this.boards.values()].filter(({ shown }) => !shown.deleted);
  }

  async #handle(request) {
    const { pathname, searchParams } = new URL(request.url);
    const body = await request.json().catch(() => ({}));
    if (++this.requests % this.throttlesEvery === 0) {
      return new Response(null, { status: 429, headers: { "Retry-After": "0" } });
    }
    const { method } = request;
    const [, root, boardId, tasks, taskId, close] = pathname.split("/");
    const user = /^Bearer (owner|other)-token$/.exec(request.headers.get("authorization") ?? "")?.[1];
    if (root === "health") return answer(200, {});
    if (root === "logout") this.logouts++;
    const isOpen = this.faults.has("openRead") && method === "GET" && boardId && !tasks && !user;
    if (!user && !isOpen) return answer(401);
    if (!boardId) return method === "GET" ? this.#listBoards(user, searchParams) : await this.#createBoard(user, body);
    const board = this.boards.get(Number(boardId));
    const isLetIn = isOpen || (this.faults.has("strangerDeletes") && method === "DELETE" && taskId);
    if (!board || (board.user !== user && !isLetIn)) return answer(404);
    if (board.shown.deleted && close && this.faults.has("orphanCrash")) return answer(500);
    if (board.shown.deleted && (tasks || method !== "GET")) return answer(404);
    if (!tasks) return this.#onBoard(method, board, body);
    if (!taskId) return method === "GET" ? this.#listTasks(board, searchParams) : this.#createTask(board, body);
    const isSearched = this.faults.has("anyParent") && method === "GET";
    const holder = isSearched ? this.liveBoards.find((one) => one.tasks.has(Number(taskId))) : board;
    const task = holder?.tasks.get(Number(taskId));
    return task ? this.#onTask(close ? "CLOSE" : method, board, task, body) : answer(404);
  }

  #write(shown, body, fields) {
    const sent = Object.keys(fields).filter((field) => field in body);
    const good = sent.filter((field) => isValid(field, body[field]));
    if (good.length < sent.length && !(this.faults.has("halfApplied") && fields === BOARD)) return false;
    for (const field of good) shown[field] = field === "colour" ? body[field].toUpperCase() : body[field];
    if (fields === BOARD) shown.slug = shown.name?.toLowerCase();
    return good.length === sent.length;
  }

  #listBoards(user, searchParams) {
    const limit = Math.max(1, Number(searchParams.get("limit")) || 20);
    const after = Number(searchParams.get("cursor")) || 0;
    const rest = this.liveBoards.filter((board) => board.user === user && board.shown.id > after);
    const data = rest.slice(0, limit).map((board) => this.faults.has("staleList") ? board.first : board.shown);
    return answer(200, { data, next_cursor: rest.length > limit ? String(data.at(-1).id) : null });
  }

  async #createBoard(user, body) {
    const shown = {};
    if (!("name" in body) || !this.#write(shown, body, BOARD)) return answer(422);
    if (this.liveBoards.some((board) => board.shown.name === body.name)) return answer(409);
    // The gap is wide, so that requests sent at once fall into it on a busy machine too.
    if (this.faults.has("racingCreate")) await new Promise((resolve) => setTimeout(resolve, 80));
    Object.assign(shown, { id: ++this.#lastId, visits: 0, deleted: false });
    this.boards.set(shown.id, { user, shown, first: { ...shown }, tasks: new Map() });
    // Deleted boards are purged in the end.
    for (const [key, old] of this.boards) if (old.shown.deleted && key < shown.id - 200) this.boards.delete(key);
    return answer(201, shown);
  }

  #onBoard(method, { shown }, body) {
    if (method === "GET") return answer(200, { ...shown, visits: ++shown.visits });
    if (method === "PATCH") return this.#write(shown, body, BOARD) ? answer(200, shown) : answer(422);
    shown.deleted = true;
    return answer(204);
  }

  #listTasks(board, searchParams) {
    const limit = Math.max(1, Number(searchParams.get("limit")) || 20);
    const page = Math.max(1, Number(searchParams.get("page")) || 1);
    const start = (page - 1) * limit - Number(this.faults.has("overlappingPages") && page > 1);
    const tasks = [...board.tasks.values()].filter(({ isEdited }) => !(isEdited && this.faults.has("unlisted")));
    return answer(200, tasks.slice(start, start + limit).map(({ shown }) => shown));
  }

  #createTask(board, body) {
    const shown = { id: ++this.#lastId, state: "open", note: "", points: 1 };
    if (!("title" in body) || !this.#write(shown, body, TASK)) return answer(422);
    board.tasks.set(shown.id, { shown });
    return answer(201, shown);
  }

  #onTask(method, board, task, body) {
    const { shown } = task;
    if (method === "GET") {
      this.onTaskRead?.();
      const read = this.lags ? task.cached ?? shown : shown;
      task.cached = { ...shown };
      return answer(200, read);
    }
    if (method === "DELETE") {
      if (!this.faults.has("undeleted")) board.tasks.delete(shown.id);
      return answer(204);
    }
    if (method === "CLOSE") {
      if (shown.state === "closed") return answer(this.faults.has("closeTwice") ? 500 : 409);
      shown.state = "closed";
      return answer(200, this.faults.has("wrongType") ? { ...shown, points: "1" } : shown);
    }
    const { points } = shown;
    if (!this.#write(shown, body, TASK)) return answer(422);
    task.isEdited = true;
    if (this.faults.has("wipesNote") && !("note" in body)) shown.note = "";
    const echo = { ...shown };
    if (this.faults.has("lostUpdate")) shown.points = points;
    return answer(200, echo);
  }

  [Symbol.asyncDispose]() {
    return this.#server.shutdown();
  }
}

export const ENVIRONMENT = {
  environment: "test",
  apiBaseUrl: "http://127.0.0.1",
  auth: { type: "bearer", credentials: { token: { source: "literal", value: "owner-token" } } },
  identities: { other: { type: "bearer", credentials: { token: { source: "literal", value: "other-token" } } } },
};

/** Generates a project, by default the tracker's, in a folder, and gives it a second identity. */
export async function generateProject(folder, { url }, description = DESCRIPTION) {
  folder.write({ "openapi.json": JSON.stringify(description) });
  const { code, output } = await folder.aat(`generate --oas openapi.json --project . --server ${url}`);
  if (code !== 0) throw new Error(output);
  const manifest = folder.read("aat-project.yaml").replace(/^defaultEnvironment.*\n/m, "");
  folder.write({ "env.yaml": { ...ENVIRONMENT, apiBaseUrl: url }, "aat-project.yaml": manifest });
}
