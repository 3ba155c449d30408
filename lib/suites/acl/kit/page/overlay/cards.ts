/** The list's cards: a finding that was sent, a draft, and a suggestion. */
import type { Actor, HumanAction, RepairStatus } from "../../../context/findings.ts";
import { ACTIONS, type Repairs, type Sent } from "../repairs.ts";
import { isSendKey, LONGEST_TEXT } from "./composer.ts";
import { button, type Child, h } from "./html.ts";
import { type Mark, markIn, markName, reveal } from "./marks.ts";

export type Tone = "idle" | "busy" | "ask" | "good" | "bad";

export const STATES: Record<RepairStatus, { label: string; tone: Tone }> = {
  queued: { label: "Queued", tone: "idle" },
  reopened: { label: "Reopened", tone: "idle" },
  claimed: { label: "Claimed", tone: "busy" },
  repairing: { label: "Repairing", tone: "busy" },
  verifying: { label: "Verifying", tone: "busy" },
  needs_input: { label: "Needs your reply", tone: "ask" },
  review_ready: { label: "Ready for review", tone: "good" },
  verification_failed: { label: "Verification failed", tone: "bad" },
  failed: { label: "Failed", tone: "bad" },
  resolved: { label: "Resolved", tone: "good" },
  dismissed: { label: "Dismissed", tone: "idle" },
  cancelled: { label: "Cancelled", tone: "idle" },
};

const SPEAKERS: Record<Actor, string> = { "human": "You", "agent": "Assistant", "a3s-test": "aat" };
const ACTION_LABELS = { reply: "Reply", accept: "Accept", reopen: "Reopen", dismiss: "Dismiss" };
const SHOWN_MESSAGES = 4;

export interface Heading {
  number?: number;
  label: string;
  tone: Tone;
  mark?: Mark;
}

export function card({ number, label, tone, mark }: Heading, text: string, ...rest: Child[]): HTMLElement {
  const onclick = (): void => mark && reveal(mark);
  return h(
    "li",
    { class: `card ${tone}`, tabindex: "-1" },
    h(
      "div",
      { class: "heading" },
      number !== undefined && h("span", { class: "number" }, String(number)),
      mark && h("button", { type: "button", class: "target", title: "Show it in the page", onclick }, markName(mark)),
      h("span", { class: "state" }, label),
    ),
    h("p", { class: "instruction" }, text),
    ...rest,
  );
}

export function needsAPerson({ finding: { status }, pending }: Sent): boolean {
  return !pending && (status === "needs_input" || status === "review_ready" || status === "verification_failed");
}

function controls(sent: Sent, repairs: Repairs): Child[] {
  const { finding: { id: findingId, status }, pending } = sent;
  if (pending) return [h("p", { class: "help" }, `${ACTION_LABELS[pending.action]}: waiting for aat…`)];
  const actions = ACTIONS[status] ?? [];
  const isQuestion = status === "needs_input";
  const label = isQuestion ? "Your reply" : "If you reopen it: what is still wrong?";
  const attributes = { rows: "1", "aria-label": label, placeholder: label, maxlength: String(LONGEST_TEXT) };
  const words = needsAPerson(sent) ? h("textarea", { ...attributes, required: isQuestion }) : undefined;
  const act = (action: HumanAction["action"]): void => {
    if (!repairs.act({ findingId, action, message: words?.value })) words?.reportValidity();
  };
  words?.addEventListener("keydown", (event) => isSendKey(event) && act(isQuestion ? "reply" : "reopen"));
  const buttons = actions.map((action, at) =>
    button(ACTION_LABELS[action], () => act(action), words && at === 0 ? "primary" : "")
  );
  // Without hot updates, this tab still shows the page from before the repair.
  if (status === "review_ready") buttons.push(button("Reload", () => location.reload(), "quiet"));
  return [words, buttons.length > 0 && h("div", { class: "actions" }, ...buttons)];
}

export function sentCard(sent: Sent, number: number, repairs: Repairs): HTMLElement {
  const { finding, thread } = sent;
  const messages = thread.slice(-SHOWN_MESSAGES).map(({ actor, text }) =>
    h("p", {}, h("b", {}, `${SPEAKERS[actor]}:`), " ", text)
  );
  return card(
    { number, ...STATES[finding.status], mark: markIn(finding) },
    finding.instruction,
    finding.successCriteria !== undefined && h("p", { class: "help" }, `Done when: ${finding.successCriteria}`),
    messages.length > 0 && h("div", { class: "thread" }, ...messages),
    ...controls(sent, repairs),
  );
}
