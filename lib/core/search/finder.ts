/** Finds many strings in a text at once, in time that is linear in the text however many there are. */

export interface Range {
  start: number;
  end: number;
}

/** A node of a radix tree. The strings that end here or below all go on with `label`. */
interface Node {
  label: string;
  endsString: boolean;
  /** By the first character code of their labels. */
  children?: Map<number, Node>;
}

/** How many characters the hash of the filter depends on: each is shifted out after this many more. */
const WINDOW = 4;
export const SHORTEST_FOUND = WINDOW;
/** A match of this length counts even if the rest differs or is cut off. That also bounds the work at any one place. */
const LONG_ENOUGH = 64;

function nextHash(hash: number, code: number): number {
  return (hash << 4 ^ code) & 0xffff;
}

function sharedLength(label: string, text: string, at: number): number {
  let length = 0;
  while (length < label.length && label.charCodeAt(length) === text.charCodeAt(at + length)) length++;
  return length;
}

export class Finder {
  #root: Node = { label: "", endsString: false };
  /** One bit for the hash of each string's start, which rules out nearly every place without a look at the tree. */
  #filter = new Uint8Array(8192);

  /** `wanted` has {@link SHORTEST_FOUND} characters or more. */
  add(wanted: string): void {
    let hash = 0;
    for (let at = 0; at < WINDOW; at++) hash = nextHash(hash, wanted.charCodeAt(at));
    this.#filter[hash >> 3] |= 1 << (hash & 7);
    let node = this.#root;
    for (let at = 0; at < wanted.length; at += node.label.length) {
      const children = node.children ??= new Map();
      const first = wanted.charCodeAt(at);
      node = children.get(first) ?? { label: wanted.slice(at), endsString: false };
      const shared = sharedLength(node.label, wanted, at);
      if (shared < node.label.length) {
        const rest = { ...node, label: node.label.slice(shared) };
        const label = node.label.slice(0, shared);
        node = { label, endsString: false, children: new Map([[rest.label.charCodeAt(0), rest]]) };
      }
      children.set(first, node);
    }
    node.endsString = true;
  }

  /** The longest match at each place, in order and without overlap. */
  find(text: string): Range[] {
    const found: Range[] = [];
    const filter = this.#filter;
    let hash = 0;
    let free = 0;
    for (let at = 0; at < text.length; at++) {
      hash = nextHash(hash, text.charCodeAt(at));
      const start = at - WINDOW + 1;
      if ((filter[hash >> 3] & 1 << (hash & 7)) === 0 || start < free) continue;
      const end = this.#matchEnd(text, start);
      if (end === undefined) continue;
      found.push({ start, end });
      free = end;
    }
    return found;
  }

  #matchEnd(text: string, start: number): number | undefined {
    let end: number | undefined;
    let at = start;
    for (let node = this.#root.children?.get(text.charCodeAt(at)); node;) {
      const shared = sharedLength(node.label, text, at);
      at += shared;
      if (shared < node.label.length) break;
      if (node.endsString) end = at;
      node = node.children?.get(text.charCodeAt(at));
    }
    return at - start >= LONG_ENOUGH ? at : end;
  }
}
