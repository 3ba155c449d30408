/**
 * A scenario of 20 steps, next to the same steps scripted with playwright-core on Node, in the same browser.
 * Usage: deno run -A scripts/bench-acl.ts [DIST], after `deno task build`.
 */
import { writeOutputs } from "../lib/core/output.ts";
import { join, resolve } from "../lib/core/path.ts";
import { findBrowser } from "../lib/transport/browser/launch.ts";
import { npmFolder } from "./npm-folder.ts";
import { ROOT } from "./root.ts";
import { compareTimes } from "./timing.ts";

const PACKAGE = "playwright-core@1.66.1";
const ROUNDS = 15;

const PAGES: Record<string, string> = {
  "/": `<h1>Shop</h1><ul></ul><input placeholder=Item><a href=/checkout>Checkout</a>
    <button onclick="const [list, item] = document.querySelectorAll('ul, input');
      list.appendChild(document.createElement('li')).textContent = item.value">Add</button>`,
  "/checkout":
    `<form action=/done><label>Name <input name=name></label><label><input type=checkbox id=terms> Terms</label>
    <select id=ship><option>post<option>courier</select><button>Order</button></form>`,
  "/done": `<h1>Thank you</h1><p data-testid=total>Total $42.00</p>`,
};

const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
  const page = PAGES[new URL(request.url).pathname];
  return new Response(`<!doctype html>${page}`, { status: page ? 200 : 404, headers: { "content-type": "text/html" } });
});
const url = `http://127.0.0.1:${server.addr.port}`;

const add = (item: string): [string, string][] => [
  [`fill { target = placeholder("Item") value = "${item}" }`, `await page.getByPlaceholder("Item").fill("${item}")`],
  ['click { target = role("button", "Add") }', 'await page.getByRole("button", { name: "Add" }).click()'],
];
const STEPS: [acl: string, playwright: string][] = [
  [`navigate { url = "${url}/" }`, `await page.goto("${url}/")`],
  ['expect { visible = role("heading", "Shop") }', 'ok(await page.getByRole("heading", { name: "Shop" }).isVisible())'],
  ...add("Keyboard"),
  ...add("Mouse"),
  ['expect { target = css("li") visible_count = 2 }', 'equal(await page.locator("li").count(), 2)'],
  ['hover { target = text("Mouse") }', 'await page.getByText("Mouse").hover()'],
  ['click { target = role("link", "Checkout") }', 'await page.getByRole("link", { name: "Checkout" }).click()'],
  ['wait { url = "**/checkout" }', 'await page.waitForURL("**/checkout")'],
  ['type { target = label("Name") value = "Ada" }', 'await page.getByLabel("Name").pressSequentially("Ada")'],
  ['expect { target = label("Name") value = "Ada" }', 'equal(await page.getByLabel("Name").inputValue(), "Ada")'],
  ['press { key = "Tab" }', 'await page.keyboard.press("Tab")'],
  ['check { target = css("#terms") }', 'await page.locator("#terms").check()'],
  ['expect { checked = css("#terms") }', 'ok(await page.locator("#terms").isChecked())'],
  ['select { target = css("#ship") values = ["courier"] }', 'await page.locator("#ship").selectOption("courier")'],
  ['click { target = role("button", "Order") }', 'await page.getByRole("button", { name: "Order" }).click()'],
  ['wait { text = "Thank you" }', 'await page.getByText("Thank you").waitFor()'],
  [
    'expect { target = testid("total") rendered_text = "Total $42.00" }',
    'equal(await page.getByTestId("total").innerText(), "Total $42.00")',
  ],
  ['screenshot { path = "done.png" }', 'await page.screenshot({ path: "done.png" })'],
];

const dist = resolve(Deno.args[0] ?? join(ROOT, "dist"));
const cwd = Deno.makeTempDirSync({ prefix: "aat-bench-" });
const commands = {
  "playwright-core": ["node", "steps.cjs"],
  "aat acl run": [join(dist, Deno.build.os === "windows" ? "aat.cmd" : "aat"), "acl", "run", "steps.acl"],
};

try {
  const steps = STEPS.map(([step], at) => step.replace(" ", ` "s${at}" `));
  writeOutputs(cwd, {
    "steps.acl": `suite "bench" { scenario "order" { surface = "web"\n${steps.join("\n")} } }`,
    "steps.cjs": `const { ok, equal } = require("node:assert/strict");
      const { chromium } = require(${JSON.stringify(await npmFolder(PACKAGE))});
      chromium.launch({ executablePath: ${JSON.stringify(findBrowser())} }).then(async (browser) => {
        const page = await browser.newPage();
        ${STEPS.map(([, step]) => step).join(";\n")};
        await browser.close();
      });`,
  }, { force: false });
  console.log(`${STEPS.length} steps, median of ${ROUNDS}`);
  await compareTimes(commands, cwd, ROUNDS);
} finally {
  await server.shutdown();
  Deno.removeSync(cwd, { recursive: true });
}
