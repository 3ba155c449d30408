// A small billing API and its project: an account is deleted in cleanup, and a charge is refunded, by POST.
import { Folder, reply, serve } from "../support/mod.ts";

const template = (adapter, method, path, more = {}, extract = undefined) => ({
  adapter,
  request: { method, path, ...more },
  response: extract && { extract },
});
const text = (name) => ({ name, type: "string" });

export const STEPS = [
  { id: "open", node: "openAccount", values: { name: "user-{{random 8}}" } },
  { id: "charge", node: "charge", values: { accountId: { from: "open.accountId" } } },
  { id: "read", node: "readAccount", values: { accountId: { from: "open.accountId" } } },
];
export const plan = (steps = STEPS, more = {}) => ({ execution: { steps, ...more } });
export const failing = (more = {}) => [...STEPS.slice(0, 2), {
  ...STEPS[2],
  assertions: [{ type: "fieldEquals", path: "note", value: "fine", raw: true }],
  ...more,
}];

export function billing(url, files = {}) {
  const json = { "Content-Type": "application/json" };
  return new Folder({
    "aat-project.yaml": {
      graph: "graph.yaml",
      templates: "templates",
      environment: "env.yaml",
      defaultEnvironment: "test",
      plans: "plans",
    },
    "env.yaml": {
      environments: {
        test: {
          vars: { url, apiKey: "" },
          apiBaseUrl: "${url}",
          headers: { "X-Tenant-Key": "k${apiKey}" },
          auth: { type: "bearer", credentials: { token: { source: "env", var: "BILLING_TOKEN" } } },
        },
      },
    },
    "graph.yaml": {
      version: "1.0.0",
      nodes: {
        openAccount: { adapter: "open", inputs: [text("name")], outputs: [text("accountId")], cleanup: "closeAccount" },
        closeAccount: { adapter: "close", inputs: [text("accountId")] },
        readAccount: { adapter: "read", inputs: [text("accountId")] },
        charge: { adapter: "charge", inputs: [text("accountId")], outputs: [text("chargeId")], cleanup: "refund" },
        refund: { adapter: "refund", inputs: [text("chargeId")] },
      },
    },
    "templates/open.yaml": template("open", "POST", "/accounts", { headers: json, body: '{"name": "{{name}}"}' }, {
      accountId: "id",
    }),
    "templates/close.yaml": template("close", "DELETE", "/accounts/{{accountId}}"),
    "templates/read.yaml": template("read", "GET", "/accounts/{{accountId}}"),
    "templates/charge.yaml": template("charge", "POST", "/accounts/{{accountId}}/charges", {}, { chargeId: "id" }),
    "templates/refund.yaml": template("refund", "POST", "/charges/{{chargeId}}/refund"),
    "plans/pay.yaml": plan(),
    ...files,
  });
}

export const TOKEN = "tok-0123456789abcdef";
export const env = { BILLING_TOKEN: TOKEN };

/** `server.answers` overrides the answer to a call, such as `GET /accounts/a1`. */
export function billingServer(answers = {}) {
  const server = serve((request) => {
    const { method, path } = request;
    const answer = server.answers[`${method} ${path}`];
    if (answer !== undefined) return typeof answer === "function" ? answer(request) : answer;
    if (method === "DELETE") return reply(204);
    return { id: path.includes("charges") ? "c1" : "a1", note: "fine" };
  });
  return Object.assign(server, { answers });
}
