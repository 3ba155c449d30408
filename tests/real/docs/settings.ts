// What each page takes its reader to have, beyond the sandbox: an API, a web site, a model, an earlier run.
import { kindOf } from "../../../lib/core/files.ts";
import { join } from "../../../lib/core/path.ts";
import { Worker } from "../../acl/workers.ts";
import { audited, grounded, IDENTITY, provider } from "../../acl/provider.ts";
import { standIn } from "../../assist/stand_in.ts";
import { serveLab } from "../../contract/grpc_server.ts";
import { blocksOf, commandsOf } from "../../docs/pages.ts";
import { generateProject, Tracker } from "../../explore/tracker.ts";
import { itemStore } from "../../suites/graph/project.ts";
import { serveStreams } from "../../suites/graph/stream_server.ts";
import { Folder, reply, ROOT, serve } from "../../support/mod.ts";
import { site } from "../acl/support.ts";
import { startEtcd } from "../servers/etcd.ts";
import { startGitea } from "../servers/gitea.ts";

/** The API of the starter project. `change` spoils what it answers from then on. */
function itemApi({ terminal, stack }) {
  const store = itemStore();
  const api = { change: (text) => text };
  const server = stack.use(serve(async (request) => {
    const answer = request.path === "/healthz" ? { status: "starting" } : store(request);
    const response = answer instanceof Response ? answer : Response.json(answer);
    return response.body ? new Response(api.change(await response.text()), response) : response;
  }));
  terminal.servers[8080] = server.url;
  return api;
}

function model({ terminal, stack }) {
  const choice = { workflow: "Purchase", choices: { payment: "Gift Card" }, addons: ["Coupon"], layers: [] };
  const server = stack.use(standIn(choice, { values: { sku: "SKU-1006", quantity: 3 } }));
  Object.assign(terminal.env, server.env);
}

const TOKENS = { input_tokens: 100, output_tokens: 20, cost_microusd: 30 };

const CART = `<h1>Cart</h1><label>Coupon <input></label><p data-testid=total>Total $42.00</p>
<button class=pay-now onclick="this.after('Thank you')">Pay now</button>`;

const MISSPELT = `<main data-aat-component=cart data-aat-source=src/cart.js:12><button>Pay nwo</button></main>`;

/** The reader has sent a finding from the overlay, and the assistant's edit shows once it has reported it. */
async function markedApp({ terminal, desk, stack }) {
  const draft = {
    id: "finding-7c1e",
    instruction: "The label has a typo",
    successCriteria: 'It says "Pay now"',
    intent: "fix",
    severity: "important",
    createdAt: new Date().toISOString(),
  };
  const sending = `<script>onload = () => {
    const bridge = window[Symbol.for("a3s.test.page-context")];
    const target = { kind: "node", nodeIds: [bridge.snapshot().nodes[1].id] };
    bridge.submitRepair({ findings: [{ ...${JSON.stringify(draft)}, target }] });
  }</script>`;
  const ledger = join(desk.project, ".a3s-test/agent-sessions/dev/repairs.jsonl");
  const isEdited = () => kindOf(ledger) && desk.read(ledger).includes('"verifying"');
  const page = () =>
    reply(200, isEdited() ? MISSPELT.replace("nwo", "now") : MISSPELT + sending, { "content-type": "text/html" });
  terminal.servers[3000] = stack.use(serve(page)).url;
  stack.defer(() => terminal.type("aat acl agent abort --session dev || true"));
  await terminal.type("aat acl agent start http://127.0.0.1:3000/ --kit review --session dev --goal g --success s");
}

/** Each is called before its page is followed. It may give, for each text block, a way to get that output. */
export const SETTINGS = {
  "README.md"(reader) {
    itemApi(reader);
  },
  "docs/explore.md"() {
    return [async () => {
      await using tracker = new Tracker();
      using folder = new Folder();
      await generateProject(folder, tracker);
      tracker.faults = new Set(["strangerDeletes"]);
      return (await folder.aat("explore deleteTask --seed 1 --stranger other --settle 20ms --max-requests 150")).stdout;
    }];
  },
  "docs/spectest.md"({ terminal, stack }) {
    terminal.env.SPECTEST_CONFIG_DIR = stack.use(new Folder()).path;
  },
  "docs/triage.md"(reader) {
    const api = itemApi(reader);
    return [async () => {
      await reader.terminal.type("aat run plan smoke");
      api.change = (text) => text.replace('"id"', '"itemId"');
      return reader.terminal.type("aat run plan smoke --triage", 2);
    }];
  },
  "docs/openapi.md"({ terminal, desk }) {
    const steps = [{ node: "createCart" }, { node: "addItem", values: { quantity: 0 } }];
    desk.write({ "zero.yaml": { execution: { steps } } });
    return [() => terminal.type("aat run plan ../../zero.yaml --manifest ..", 1)];
  },
  "docs/importing.md"({ terminal, desk }) {
    const url = `${terminal.servers[8765]}/healthz`;
    const entry = { request: { method: "GET", url }, response: { status: 200 } };
    desk.write({
      "shop/shop.postman_collection.json": JSON.stringify({ item: [{ name: "Health", request: url }] }),
      "shop/from-postman/checkout.har": JSON.stringify({ log: { entries: [entry] } }),
    });
  },
  async "docs/grpc.md"({ terminal, stack }) {
    terminal.servers[50051] = stack.use(await serveLab()).target;
  },
  "docs/streams.md"({ terminal, stack }) {
    terminal.servers[8080] = stack.use(serveStreams()).url;
  },
  "docs/limits.md"({ desk }) {
    desk.write({ "shop/plans/export-everything.yaml": { execution: { steps: [{ node: "listOrders" }] } } });
  },
  "docs/library.md"({ terminal }) {
    terminal.fillings = { "../aat": ROOT };
  },
  "docs/prompt.md": model,
  async "docs/web.md"(reader) {
    model(reader);
    await reader.terminal.type("aat prompt socks --trace --yes");
  },
  "docs/acl.md"({ terminal, stack }) {
    const pages = { "/": CART, "/cart": CART, "/orders/ord_0001": "Order ord_0001" };
    terminal.servers[3000] = stack.use(site(pages)).url;
    const mistyped = `sed 's/role("button", "Pay now")/css(".paynow")/' shop.acl >wrong.acl`;
    return [() => terminal.type(`${mistyped}; aat acl run wrong.acl --command-timeout-ms 2000`, 1)];
  },
  "docs/acl-suites.md"({ desk }) {
    const program = join(desk.project, "my-cli");
    Deno.writeTextFileSync(program, '#!/bin/sh\necho "Your name?"; read name; echo "Hello, $name"; read rest\n');
    Deno.chmodSync(program, 0o755);
  },
  "docs/acl-kit.md"({ terminal, stack }) {
    terminal.servers[3000] = stack.use(site({ "/": MISSPELT })).url;
    stack.defer(() => terminal.type("aat acl agent abort --session look || true"));
  },
  "docs/acl-repairs.md": markedApp,
  "docs/acl-agents.md"({ terminal, stack }) {
    terminal.servers[3000] = stack.use(site({ "/": CART })).url;
    stack.defer(() => terminal.type("aat acl agent abort --session buy || true"));
  },
  "docs/acl-contracts.md"({ terminal, stack }) {
    terminal.servers[3000] = stack.use(site({ "/cart": CART })).url;
    terminal.servers[8080] = stack.use(provider(({ context, sources: [{ kind, uri, sha256 }] }) => {
      const element = { id: "pay", role: "button", required: true, severity: "blocking" };
      const elements = [{
        element,
        confidence: 90,
        source_spans: [{ source_id: "prd", quote: "pay", start: 25, end: 28 }],
      }];
      return {
        identity: IDENTITY,
        source_digests: [{ source_id: "prd", kind, uri, sha256 }],
        candidates: [{ source_id: "prd", context, variants: [{ id: "desktop", state: "ready", elements }] }],
        usage: TOKENS,
      };
    })).url;
  },
  "docs/acl-providers.md"({ terminal, stack }) {
    terminal.servers[3000] = stack.use(site({ "/cart": CART })).url;
    const click = { type: "act", action: { type: "click", target: { type: "role", role: "button", name: "Pay now" } } };
    terminal.servers[8080] = stack.use(provider((request) => {
      if (!request.context) return request.query ? grounded(request) : audited(request);
      return { decision: request.context.turn === 1 ? click : { type: "finish", summary: "Paid" }, usage: TOKENS };
    })).url;
    stack.defer(() => terminal.type("aat acl agent abort --session look || true"));
  },
  async "docs/acl-distributed.md"({ terminal, desk, stack }) {
    const app = stack.use(site({ "/cart": CART }));
    const [exported, served] = commandsOf(blocksOf("docs/acl-distributed.md")[0]).map(({ command }) => command);
    const [, variable, credential] = /^export (\w+)="(.*)"$/.exec(exported);
    const flags = served.replace(":9400", ":0").replace("http://127.0.0.1:3000", app.url).split(/ +/).slice(4, -1);
    terminal.servers[3000] = app.url;
    terminal.servers[9400] = stack.use(await Worker.start(desk, "west", flags, { [variable]: credential })).url;
  },
  async "examples/etcd/README.md"({ terminal, stack }) {
    terminal.servers[2379] = stack.use(await startEtcd()).url;
  },
  async "examples/gitea/README.md"({ terminal, stack }) {
    const { url, user, password } = stack.use(await startGitea());
    terminal.servers[3000] = url;
    terminal.fillings = { "=you": `=${user}`, "=...": `=${password}` };
  },
};
