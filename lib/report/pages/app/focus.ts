/** Keeps the keyboard's place when a page is drawn again. */
import { all } from "./dom.ts";

/** What tells a control from the others on its page, in this drawing and in the next. */
function keyOf({ dataset, ariaLabel, tagName, textContent }: HTMLElement): string {
  return `${tagName} ${dataset.focus ?? dataset.to?.split("?")[0] ?? ariaLabel ?? textContent}`;
}

/** The control of the page that has the focus, if one has. */
export function focusedControl(): HTMLElement | undefined {
  return all("main :focus")[0];
}

/** Gives the focus back to `before`, or to what has taken its place. If nothing has, it goes to the open step's row. */
export function restoreFocus(before: HTMLElement | undefined): void {
  if (!before) return;
  const key = keyOf(before);
  const successor = (): HTMLElement | undefined =>
    all("main :is(a, button, input, select)").find((control) => keyOf(control) === key);
  const control = before.isConnected ? before : successor() ?? all("a.step[aria-current]")[0];
  control?.focus({ preventScroll: true });
  if (before instanceof HTMLInputElement && control instanceof HTMLInputElement && before.type !== "checkbox") {
    control.setSelectionRange(before.selectionStart, before.selectionEnd);
  }
}
