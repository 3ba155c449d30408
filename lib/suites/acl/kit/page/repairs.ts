/** The findings that this tab has sent, and what people do to them. The ledger decides; this only follows it. */
import type { Actor, Draft, Finding, HumanAction, PageEvent, RepairStatus } from "../../context/findings.ts";
import { dom, elementOf, isMeaningful, walk } from "./elements.ts";
import { componentIdOf, componentsAmong, factsOf, pageState } from "./markup.ts";
import { Describer } from "./nodes.ts";
import { CEILINGS, type Snapshots } from "./snapshots.ts";
import { keep, newId, recall } from "./storage.ts";

const MOST_TARGETS = 200;
const MOST_NEARBY = 20;

export interface Sent {
  finding: Finding;
  sequence: number;
  thread: { actor: Actor; text: string }[];
  /** What a person has asked for, until the ledger answers. */
  pending?: HumanAction;
}

/** What a person can do in each state. */
export const ACTIONS: Partial<Record<RepairStatus, HumanAction["action"][]>> = {
  needs_input: ["reply"],
  review_ready: ["accept", "reopen", "dismiss"],
  verification_failed: ["reopen"],
  resolved: ["reopen"],
  dismissed: ["reopen"],
  cancelled: ["reopen"],
  failed: ["reopen"],
};

/** The closest first: those in the same parent, then in its parent, and so on. */
function nearby(targets: readonly Element[]): Element[] {
  const found = new Set<Element>();
  for (const ancestor of dom.lineage(targets.at(0) ?? null)) {
    const after = ancestor.nextElementSibling;
    for (const element of [...after ? walk(after) : [], ...walk(ancestor)]) {
      if (isMeaningful(element) && !targets.includes(element)) found.add(element);
      if (found.size === MOST_NEARBY) return [...found];
    }
  }
  return [...found];
}

function contextOf({ target }: Draft): Finding["context"] {
  const describer = new Describer({ isForensic: false, longestText: CEILINGS.stringBytes });
  const targets = target.nodeIds.slice(0, MOST_TARGETS).flatMap((id) => elementOf(id) ?? []);
  const componentId = componentIdOf(targets.at(0) ?? null);
  const { route, title, viewport } = pageState();
  return {
    route,
    title,
    viewport,
    component: componentsAmong(walk()).find(({ id }) => id === componentId),
    nodes: targets.map((element) => describer.describe(element)),
    nearbyNodes: nearby(targets).map((element) => describer.describe(element)),
    facts: { ...factsOf(document.documentElement), ...factsOf(document.body) },
    untrusted: true,
  };
}

export class Repairs {
  readonly sent = new Map(recall<[string, Sent][]>("sent"));
  readonly #listeners = new Set<(event: object) => void>();
  /** The actions that were handed out in this load of the page. */
  readonly #taken = new Set<string>();

  constructor(readonly snapshots: Snapshots) {}

  list(): Finding[] {
    return [...this.sent.values()].map(({ finding }) => finding);
  }

  /** Gives a function that stops listening. */
  onChange(listener: (event: object) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  submit(drafts: readonly Draft[], batchId: string = newId("batch")): Finding[] {
    const { id: pageId, url } = pageState();
    const contextRevision = this.snapshots.revisions.current;
    const head = { batchId, pageId, url, contextRevision, submittedAt: new Date().toISOString() };
    const repairs = drafts.filter(({ id }) => !this.sent.has(id))
      .map((draft): Finding => ({ ...draft, ...head, status: "queued", context: contextOf(draft) }));
    for (const finding of repairs) this.sent.set(finding.id, { finding, sequence: 0, thread: [] });
    this.#changed({ type: "repair.submitted", repairs });
    return repairs;
  }

  /** Takes back a finding that the ledger has and this tab has not. Its moves follow as events. */
  restore(finding: Finding): boolean {
    this.sent.set(finding.id, { finding, sequence: 0, thread: [] });
    this.#changed({ type: "repair.restored", repair: finding });
    return true;
  }

  apply(event: PageEvent): Finding | null {
    const sent = this.sent.get(event.findingId);
    if (!sent || event.sequence <= sent.sequence) return null;
    const { status, sequence, actor, summary, message } = event;
    Object.assign(sent, { sequence, pending: undefined });
    sent.finding.status = status;
    const text = message ?? summary;
    if (text && text !== sent.thread.at(-1)?.text) sent.thread.push({ actor, text });
    this.#changed({ type: "repair.updated", repair: sent.finding, event });
    return sent.finding;
  }

  act({ findingId, action, message }: Pick<HumanAction, "findingId" | "action" | "message">): HumanAction | null {
    const sent = this.sent.get(findingId);
    const words = message?.trim() || undefined;
    if (!sent || !ACTIONS[sent.finding.status]?.includes(action) || (action === "reply" && !words)) return null;
    const pending = {
      requestId: newId("human"),
      findingId,
      action,
      message: words,
      timestamp: new Date().toISOString(),
    };
    sent.pending = pending;
    this.#changed({ type: "repair.action_submitted", action: pending });
    return pending;
  }

  takeActions(most: number): HumanAction[] {
    const actions = [...this.sent.values()].flatMap(({ pending }) => pending ?? [])
      .filter(({ requestId }) => !this.#taken.has(requestId)).slice(0, most);
    for (const { requestId } of actions) this.#taken.add(requestId);
    return actions;
  }

  #changed(event: object): void {
    keep("sent", [...this.sent]);
    for (const listener of this.#listeners) listener(event);
  }
}
