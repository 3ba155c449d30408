// The repair loop in a real browser: a person marks, an assistant edits the source, aat verifies, the person reviews.
import assert from "node:assert/strict";
import { reply, spawnAat } from "../../support/mod.ts";
import { css, Review, role, SHOP } from "./review.ts";
import { until } from "./support.ts";

async function mark(review, selector, instruction, criteria) {
  await review.click(role("button", "Element"));
  await review.click(css(selector));
  return (await review.send(instruction, criteria)).id;
}

async function reopen(review) {
  const before = review.events.length;
  await review.click(role("button", "Reopen"));
  await until(() => review.events.length > before, "it is queued again");
}

const proof = (review, steps) =>
  `suite "p" { scenario "p" { surface = "web" navigate "o" { url = "${review.server.url}/" } ${steps} } }`;

Deno.test("a wrong repair fails, a right one is verified and accepted, and dev is killed in between", async () => {
  const clock = "<p id=clock></p><script>clock.textContent = new Date().toISOString().slice(11)</script>";
  await using review = new Review(SHOP + clock);
  assert.equal((await review.start()).testkit.review_overlay_mounted, true);
  await review.click(role("button", "Review"));
  const id = await mark(review, "#pay", "The label has a typo", 'The button says "Pay now".');
  assert.notEqual((await review.json("watch")).repairs[0].finding.context.title, "Paid");

  const claims = await Promise.all(["a", "b", "c"].map((name) => review.run("claim", id, "--attempt-id", name)));
  assert.deepEqual(claims.map(({ code }) => code).sort(), [0, 2, 2]);
  const attempt = ["--attempt-id", "abc"[claims.findIndex(({ code }) => code === 0)]];
  await review.json("progress", id, ...attempt);
  await review.json("complete", id, ...attempt, "--changed-file", "index.html");
  assert.match((await review.verify(id)).stderr, /^test.session.repair_verify_not_ready/);
  review.edit("Pay nwo</button>", "Pay later</button><script>oops() // TODO</script>");
  const wrong = await review.verify(id);
  assert.equal(wrong.code, 1, wrong.output);
  assert.match(wrong.stdout, /1 new error: ReferenceError: oops.*the check .* failed.*the proof failed.*"Pay now"/);
  await review.sees("Verification failed");
  await reopen(review);

  // The error is there when the second attempt starts, and must go all the same.
  await review.complete(id);
  review.edit("Pay later</button><script>oops() // TODO", "Pay now</button><script>oops()");
  assert.deepEqual((await review.verify(id, "--json")).json.repair.verification.newErrors, [
    "ReferenceError: oops is not defined",
  ]);
  await reopen(review);

  await review.complete(id);
  review.edit("Pay now</button><script>oops()</script>", "Pay now!</button>");
  await review.stop("SIGKILL");
  assert.match((await review.verify(id)).stderr, /^test.session.lost/);
  assert.equal((await review.start()).session, "dev");
  const right = await review.verify(id, "--request-id", "last", "--json");
  assert.equal(right.code, 0, right.output);
  assert.equal(right.json.repair.status, "review_ready");
  assert.equal(
    (await review.verify(id, "--request-id", "last", "--json")).json.repair.sequence,
    right.json.repair.sequence,
  );

  await review.press("Control+Shift+F");
  await review.click(role("button", "Accept"));
  await until(async () => (await review.json("inbox")).total === 0, "the ledger has it");
  await review.sees("Resolved");
  const { status, attempts, acl_promotion } = await review.json("inspect", id);
  assert.equal(status, "resolved");
  assert.deepEqual(attempts.map((one) => one.status), ["verification_failed", "verification_failed", "resolved"]);
  assert.equal((await review.bench.aat(["acl", "run", acl_promotion.proof.path])).code, 0);
});

Deno.test("behind a login: a removal, a target in a dialog, and a verification that is killed", async () => {
  const dialog =
    `<button id=more onclick="terms.showModal()">More</button><dialog id=terms><p id=small>Trems</p></dialog>
    <script>addEventListener("keydown", ({ key }) => { if (key === "F2") small.textContent = "Terms" })</script>`;
  let logins = 0;
  const answer = ({ headers }) => {
    if (headers.get("sec-fetch-dest") !== "document" || headers.get("cookie") === "user=ada") return undefined;
    return logins++ === 0
      ? reply(302, "", { "set-cookie": "user=ada; HttpOnly", "location": "/" })
      : reply(401, "Log in");
  };
  await using review = new Review(SHOP + dialog, { answer });
  await review.start();
  await review.click(role("button", "Review"));
  const removal = await mark(review, "#note", "Remove this");
  await review.complete(removal);
  review.edit("<p id=note>Shipping is calculated later.</p>", "");
  const hidden = proof(review, 'expect "gone" { hidden = css("#note") }');
  const words = `acl agent repair-verify ${removal} --session dev --request-id v --changed-file index.html --summary s`;
  const args = [...words.split(" "), "--acl-candidate", hidden];
  const requests = review.server.calls.length;
  const killed = spawnAat(args, { cwd: review.bench.path, env: review.bench.env });
  await until(() => review.server.calls.length > requests, "the verification has started");
  killed.kill("SIGKILL");
  await killed.output();
  const again = await review.bench.aat(args);
  assert.match(again.stdout, /review_ready/, again.output);

  await review.click(css("#more"));
  const inDialog = await mark(review, "#small", "A typo");
  await review.complete(inDialog);
  review.edit("Trems", "Terms");
  assert.match((await review.verify(inDialog)).stderr, /^test.session.repair_acl_required/);
  const opens = ["--acl-candidate", proof(review, 'expect "there" { visible = css("#more") }')];
  assert.match((await review.verify(inDialog, ...opens)).stderr, /^test.session.repair_verify_not_ready/);
  await review.click(css("#small"));
  await review.press("F2");
  assert.match((await review.verify(inDialog, ...opens)).stdout, /review_ready/);
});

Deno.test("the overlay works by keyboard alone, under a strict content security policy", async () => {
  const policy =
    `<meta http-equiv=Content-Security-Policy content="default-src 'none'; require-trusted-types-for 'script'">`;
  await using review = new Review(
    SHOP.replace("<title>", `${policy}<title>`).replace("<p id=note", "<p data-aat-redact id=note"),
  );
  await review.start();
  await review.press("Control+Shift+F", "t", "ArrowDown", "Enter");
  assert.equal((await review.send("<b>Shorter</b>")).target.selectedText, "Your cart");
  await review.sees("<b>Shorter</b>");
  await review.press("m", "ArrowUp", "Space", "ArrowUp", "Space", "Enter");
  const several = await review.send("Swap these");
  assert.deepEqual(several.context.nodes.map(({ text }) => text), ["Pay nwo", "[redacted]"]);
  await review.press("a", "ArrowLeft", "Shift+ArrowDown", "Enter");
  await review.type("Too much");
  await review.act({ type: "navigate", url: review.server.url });
  await review.type(" space");
  await review.click(role("button", "Save draft"));
  await review.press("e", "Escape", "e", "ArrowUp", "Enter");
  await review.type("Larger");
  await review.press("Tab", "Tab", "Tab", "Tab", "Tab", "Enter", "Tab", "Tab", "Tab", "Tab", "Enter");
  await until(() => review.events.at(-1).repairs.length === 2, "both drafts come as one batch");
  const area = review.events.at(-1).repairs[0].finding;
  assert.equal(area.instruction, "Too much space");
  assert.deepEqual(area.target.region, { x: 500, y: 280, width: 240, height: 180 });

  await review.json("reply", several.id, "--message", "Which goes first?");
  await review.act({ type: "focus", target: role("textbox", "Your reply") });
  const answered = await review.send("The button");
  assert.equal(answered.id, several.id);
  assert.match(
    (await review.run("inspect", several.id)).stdout,
    /Assistant +"Which goes first\?"\n +Person +"The button"/,
  );
  assert.doesNotMatch(review.bench.read(".a3s-test/agent-sessions/dev/repairs.jsonl"), /Shipping/);
});
