/** One accessible object of an application, and how it is read through AT-SPI. */
import { type Bus, CallFailed } from "./dbus/bus.ts";
import type { Address } from "./dbus/message.ts";
import { centreOf, type Rect } from "./rect.ts";
import { ROLES } from "./roles.ts";

export const ATSPI = "org.a11y.atspi";

/** The states that we use, each with its bit. */
const STATE_BITS = {
  checked: 4,
  editable: 7,
  expandable: 9,
  expanded: 10,
  focused: 12,
  modal: 16,
  pressed: 20,
  selectable: 22,
  selected: 23,
  sensitive: 24,
  showing: 25,
  visible: 30,
  indeterminate: 32,
  checkable: 41,
  read_only: 43,
};
export type State = keyof typeof STATE_BITS;

const LABELLED_BY = 2;
export const COORDINATES = { screen: 0, window: 1 };

/** What an object says of itself. */
export interface Facts {
  address: Address;
  role: string;
  name: string;
  /** The text of the label that stands for it. */
  label?: string;
  /** A field's text, a control's number, or the choice in a combo box. A password is never read. */
  value?: string;
  automationId?: string;
  placeholder?: string;
  states: ReadonlySet<State>;
  /** Such as `EditableText`. */
  interfaces: ReadonlySet<string>;
  frame?: Rect;
  childCount: number;
}

export function childrenOf(bus: Bus, to: Address): Promise<Address[]> {
  return bus.call({ to, method: `${ATSPI}.Accessible.GetChildren` });
}

export async function statesOf(bus: Bus, to: Address): Promise<Set<State>> {
  const words = await bus.call<number[]>({ to, method: `${ATSPI}.Accessible.GetState` });
  const names = Object.keys(STATE_BITS) as State[];
  return new Set(names.filter((name) => words[STATE_BITS[name] >> 5] & 1 << STATE_BITS[name] % 32));
}

export async function textOf(bus: Bus, to: Address): Promise<string> {
  const length = await bus.property<number>(to, `${ATSPI}.Text.CharacterCount`);
  return await bus.call({ to, method: `${ATSPI}.Text.GetText`, signature: "ii", values: [0, length] });
}

async function labelOf(bus: Bus, to: Address): Promise<string | undefined> {
  const relations = await bus.call<[number, Address[]][]>({ to, method: `${ATSPI}.Accessible.GetRelationSet` });
  const label = new Map(relations).get(LABELLED_BY)?.[0];
  return label && await bus.property<string>(label, `${ATSPI}.Accessible.Name`) || undefined;
}

/** The name of the item that is chosen. */
async function choiceOf(bus: Bus, to: Address): Promise<string> {
  if (await bus.property<number>(to, `${ATSPI}.Selection.NSelectedChildren`) === 0) return "";
  const item = await bus.call<Address>({
    to,
    method: `${ATSPI}.Selection.GetSelectedChild`,
    signature: "i",
    values: [0],
  });
  return await bus.property<string>(item, `${ATSPI}.Accessible.Name`);
}

async function valueOf(bus: Bus, to: Address, role: string, interfaces: Set<string>): Promise<string | undefined> {
  if (role === "password text") return undefined;
  if (role === "combo box" && interfaces.has("Selection")) return await choiceOf(bus, to);
  const isNumeric = interfaces.has("Value") && !interfaces.has("EditableText");
  if (isNumeric) return String(await bus.property<number>(to, `${ATSPI}.Value.CurrentValue`));
  return interfaces.has("Text") ? await textOf(bus, to) : undefined;
}

async function frameOf(bus: Bus, to: Address, coordinates: number): Promise<Rect> {
  const call = { to, method: `${ATSPI}.Component.GetExtents`, signature: "u", values: [coordinates] };
  const [x, y, width, height] = await bus.call<number[]>(call);
  return { x, y, width, height };
}

/** In GTK 4, a widget that is not drawn holds no point, not even its own centre. `frame` is within the window. */
export async function isDrawn(bus: Bus, to: Address, frame: Rect): Promise<boolean> {
  if (frame.width <= 0 || frame.height <= 0) return false;
  const { x, y } = centreOf(frame);
  const values = [x, y, COORDINATES.window];
  return Boolean(await bus.call({ to, method: `${ATSPI}.Component.Contains`, signature: "iiu", values }));
}

/** Toolkits differ in what they implement. Nothing if this one refuses the call. */
function ifOffered<T>(answer: Promise<T>): Promise<T | undefined> {
  return answer.catch((thrown) => thrown instanceof CallFailed ? undefined : Promise.reject(thrown));
}

/** Its frame is in the given coordinates. */
export async function factsOf(bus: Bus, to: Address, states: Set<State>, coordinates: number): Promise<Facts> {
  const ask = <T>(method: string): Promise<T> => bus.call({ to, method: `${ATSPI}.Accessible.${method}` });
  const [roleNumber, interfaceNames, attributeList, name, childCount, id, label] = await Promise.all([
    ask<number>("GetRole"),
    ask<string[]>("GetInterfaces"),
    ifOffered(ask<[string, string][]>("GetAttributes")),
    bus.property<string>(to, `${ATSPI}.Accessible.Name`),
    bus.property<number>(to, `${ATSPI}.Accessible.ChildCount`),
    ifOffered(bus.property<string>(to, `${ATSPI}.Accessible.AccessibleId`)),
    ifOffered(labelOf(bus, to)),
  ]);
  const role = ROLES[roleNumber] ?? "unknown";
  const interfaces = new Set(interfaceNames.map((one) => one.replace(`${ATSPI}.`, "")));
  const attributes = new Map(attributeList);
  const [value, frame] = await Promise.all([
    ifOffered(valueOf(bus, to, role, interfaces)),
    interfaces.has("Component") ? frameOf(bus, to, coordinates) : undefined,
  ]);
  const automationId = id || attributes.get("id");
  const placeholder = attributes.get("placeholder-text");
  return { address: to, role, name, label, value, automationId, placeholder, states, interfaces, frame, childCount };
}
