/** Chance. A seeded source gives the same numbers on every machine and in every release, since users keep seeds. */

export class Random {
  #state = 0x811c9dc5;

  /** Sources with different `labels` are independent, so one step's picks do not shift another's. */
  constructor(seed: number | string, ...labels: string[]) {
    const text = [seed, ...labels].join("\n");
    for (let i = 0; i < text.length; i++) this.#state = Math.imul(this.#state ^ text.charCodeAt(i), 0x01000193);
  }

  /** From 0 up to, but not including, 1. A counter passed through an integer mixer. */
  next(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let x = this.#state;
    x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return ((x ^ (x >>> 16)) >>> 0) / 2 ** 32;
  }

  /** A whole number from 0 to `count - 1`. */
  below(count: number): number {
    return Math.floor(this.next() * count);
  }

  shuffled<T>(items: readonly T[]): T[] {
    const copy = [...items];
    for (let i = copy.length - 1; i > 0; i--) {
      const j = this.below(i + 1);
      const picked = copy[j];
      copy[j] = copy[i];
      copy[i] = picked;
    }
    return copy;
  }
}

/** Up to eight hex digits that stand for a text. Not for secrets. */
export function shortHash(text: string): string {
  return new Random(text).below(2 ** 32).toString(16);
}

export function freshSeed(): number {
  return 1 + Math.floor(Math.random() * (2 ** 31 - 1));
}

/** Unseeded text for names that must be unique. Not for secrets. */
export function uniqueText(length: number, radix: 16 | 36): string {
  let text = "";
  while (text.length < length) text += Math.floor(Math.random() * radix).toString(radix);
  return text;
}
