/** What we and the script in the page say to each other. It holds only types, which both sides check against. */

export type Locator =
  | { type: "css"; selector: string }
  | { type: "role"; role: string; name: string }
  | { type: "text"; value: string; exact: boolean }
  | { type: "ref" | "test_id" | "label" | "placeholder"; value: string };

export interface Point {
  x: number;
  y: number;
}

export interface Rect extends Point {
  width: number;
  height: number;
}

/** Why a target cannot be used. The code is the end of a `test.driver.web.` code. */
export interface Refusal {
  refused: string;
  /** A sentence of which the target is the subject. */
  reason: string;
  locator: Locator;
}

export interface Aim extends Point {
  /** What is in the way, and may pass: `disabled`, `moving`, or `covered by …`. */
  obstacle?: string;
  /** The element holds a frame of its own. */
  isFrame?: boolean;
}

export interface AimRules {
  hiddenToo: boolean;
  disabledToo: boolean;
  /** What covers the element counts as an obstacle. */
  forPointer: boolean;
}

export interface Reach {
  rect: Rect;
  viewport: Rect;
  samples: (Point & { reachable: boolean })[];
}

/** An element that is like the one sought. */
export interface Candidate {
  locator: Locator;
  note?: string;
}

/** Each may throw a {@link Refusal}. */
export interface PageApi {
  hasText(text: string): boolean;
  url(): string;
  readyState(): string;
  /** Resolves after the tasks that input has queued, or with `frame` after the next frame. */
  idle(frame: boolean): Promise<void>;
  count(locator: Locator): number;
  texts(locator: Locator, most: number): string[];
  text(locator: Locator): string;
  value(locator: Locator): string;
  selectedValues(locator: Locator): string[];
  state(locator: Locator, state: string): boolean;
  rects(first: Locator, second: Locator): [Rect, Rect];
  reach(locator: Locator): Reach;
  /** Scrolls to the first visible match, which the calls below then act on. */
  aim(locator: Locator, rules: AimRules): Promise<Aim>;
  /** From now on, a click that starts on another element is kept from the page. */
  guardClick(): void;
  /** Describes that other element, if there was one. */
  endGuard(): string | undefined;
  isChecked(): boolean;
  /** Gives nothing unless the element aimed at is a file input. */
  fileInput(): { takesSeveral: boolean } | undefined;
  /** Whether the element aimed at is a password field. */
  isPassword(): boolean;
  /** Aims at the focused element, and tells whether that takes text. */
  hasCaret(): boolean;
  focus(): void;
  /** Gets ready for typed text. A field that takes none, such as a date, is set here, and the answer is false. */
  edit(text: string, replace: boolean): boolean;
  select(values: string[]): string[];
  /** The nearest elements to a target, or to a text, that is missing. */
  candidates(locator: Locator): Candidate[];
  /** A target that finds this element alone, and will in another run. */
  stable(locator: Locator): Locator;
}
