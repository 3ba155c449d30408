// Plans that stand alone, with no project, and a server for them to call.
import assert from "node:assert/strict";
import { Folder, reply } from "../../support/mod.ts";

export class Plans extends Folder {
  /** `plans` are by name: each a list of steps, a plan, or its text. */
  constructor(server, plans, files = {}) {
    const entries = Object.entries(plans).map(([name, plan]) => [
      `plans/${name}.yaml`,
      Array.isArray(plan) ? { steps: plan } : plan,
    ]);
    super({ ...Object.fromEntries(entries), ...files });
    this.env = { AAT_BASE_URL: server.url };
  }

  /** Runs the command, and checks its exit code. */
  async expect(code, args, env = {}) {
    const result = await this.aat(args, { env: { ...this.env, ...env } });
    assert.equal(result.code, code, result.output);
    return result;
  }

  /** Runs every plan in one command, and gives each one's outcome, error and archive by name. */
  async runAll(args = "") {
    const { json, output } = await this.aat(`run batch plans --json --output runs ${args}`, { env: this.env });
    assert.ok(json.runs.length > 0, output);
    const withArchive = (run) => ({ ...run, ...run.archive_path && JSON.parse(this.read(run.archive_path)) });
    return Object.fromEntries(json.runs.map((run) => [run.plan_name, withArchive(run)]));
  }
}

/** Each pet belongs to the bearer token that made it, which alone sees it. `POST /login` gives `token-of-USER`. */
export function petStore() {
  const pets = new Map();
  let made = 0;
  function handler({ method, url: { pathname }, json, headers }) {
    const caller = headers.get("authorization");
    if (pathname === "/login") return { token: `token-of-${json.user}` };
    if (pathname === "/pets" && method === "POST") {
      const pet = { id: `p${++made}`, ...json };
      pets.set(pet.id, { pet, owner: caller });
      return reply(201, pet, { Location: `/pets/${pet.id}` });
    }
    const id = pathname.split("/")[2];
    if (!pets.has(id) || pets.get(id).owner !== caller) return reply(404, { error: "no such pet" });
    if (method !== "DELETE") return pets.get(id).pet;
    pets.delete(id);
    return reply(204);
  }
  return Object.assign(handler, { pets });
}

export const NEW_PET = {
  id: "pet",
  request: { method: "POST", path: "/pets", json: { name: "Rex" } },
  save: { id: "body.id", link: "headers.location" },
  cleanup: "DELETE /pets/{{pet.id}}",
};
