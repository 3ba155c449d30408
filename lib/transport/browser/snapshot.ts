/** The accessibility tree as text, with a ref on each element that can be acted on. */
import type { Tab } from "./tab.ts";

interface AxNode {
  nodeId: string;
  ignored: boolean;
  role?: { value: string };
  name?: { value: string };
  value?: { value: unknown };
  properties?: { name: string; value: { value?: unknown } }[];
  childIds?: string[];
  backendDOMNodeId?: number;
}

export interface Snapshot {
  snapshot: string;
  refs: Record<string, { role: string; name: string }>;
  url: string;
}

const INTERACTIVE = new Set(
  ("button link textbox searchbox checkbox radio switch combobox listbox option slider spinbutton tab menuitem " +
    "menuitemcheckbox menuitemradio treeitem DisclosureTriangle Iframe").split(" "),
);
/** These only hold others. */
const TRANSPARENT = new Set(["none", "generic", "RootWebArea", "LabelText", "MenuListPopup"]);
const SKIPPED = new Set(["InlineTextBox", "LineBreak", "ListMarker"]);
const SHOWN = new Set(["level", "checked", "pressed", "expanded", "selected", "disabled", "required", "readonly"]);
const SHOWN_WHEN_FALSE = new Set(["checked", "pressed", "expanded"]);

/** Refs of earlier snapshots are void after it. With `interactive`, it is a flat list of controls and headings. */
export async function snapshot(tab: Tab, interactive: boolean): Promise<Snapshot> {
  const { frame } = tab;
  const url = await tab.main.ask("url");
  const { nodes } = await tab.send<{ nodes: AxNode[] }>("Accessibility.getFullAXTree", { frameId: frame.id });
  const byId = new Map(nodes.map((node) => [node.nodeId, node]));
  const lines: string[] = [];
  const refs: Snapshot["refs"] = {};
  const held = new Map<string, number>();
  const stack = [{ node: nodes[0], depth: 0, said: "" }];
  for (let top = stack.pop(); top; top = stack.pop()) {
    let { node, depth, said } = top;
    const role = node.role?.value ?? "none";
    const name = (node.name?.value ?? "").trim();
    if (SKIPPED.has(role)) continue;
    const isText = role === "StaticText";
    const isFocusable = node.properties?.some(({ name, value }) => name === "focusable" && value.value);
    const isControl = INTERACTIVE.has(role) || (isFocusable && role !== "RootWebArea");
    const isShown = isText ? !said.includes(name) : isControl || !TRANSPARENT.has(role);
    if (!node.ignored && isShown && (!interactive || isControl || role === "heading")) {
      const notes = (node.properties ?? [])
        .filter(({ name, value }) => SHOWN.has(name) && (value.value || SHOWN_WHEN_FALSE.has(name)))
        .map(({ name, value }) => value.value === true ? name : `${name}=${value.value}`);
      if (!isText && (isControl || name) && node.backendDOMNodeId) {
        const ref = `e${held.size + 1}`;
        held.set(`@${ref}`, node.backendDOMNodeId);
        refs[ref] = { role, name };
        notes.push(`ref=${ref}`);
      }
      const value = String(node.value?.value ?? "");
      const words = [isText ? "text" : role, name && JSON.stringify(name), notes.length > 0 && `[${notes.join(", ")}]`];
      lines.push(`${"  ".repeat(depth)}- ${words.filter(Boolean).join(" ")}${value && `: ${JSON.stringify(value)}`}`);
      depth = interactive ? 0 : depth + 1;
      said = name + value;
    }
    if (role === "textbox" || role === "searchbox") continue;
    for (const id of node.childIds?.toReversed() ?? []) {
      const child = byId.get(id);
      if (child) stack.push({ node: child, depth, said });
    }
  }
  frame.refs = held;
  return { snapshot: lines.join("\n"), refs, url };
}
