/** The element that holds the overlay, apart from the app's styles and events, and above all that the app shows. */
import { OVERLAY_ATTRIBUTE } from "../elements.ts";
import { themeOf } from "../markup.ts";
import { h } from "./html.ts";
import css from "./style.css" with { type: "text" };

/** Typing here must not set off the app's shortcuts, nor a click here close its menus. */
const KEPT_INSIDE =
  "keydown keyup keypress input change click mousedown mouseup pointerdown pointerup focusin focusout";

export class Host {
  readonly element = document.createElement("aat-review");
  readonly root = this.element.attachShadow({ mode: "open" });
  /** As a popover it lies in the browser's top layer. */
  readonly surface = h("div", { class: "surface", popover: "manual" });

  constructor() {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    this.root.adoptedStyleSheets = [sheet];
    this.root.append(this.surface);
    this.element.setAttribute(OVERLAY_ATTRIBUTE, "");
    for (const type of KEPT_INSIDE.split(" ")) this.element.addEventListener(type, (event) => event.stopPropagation());
  }

  /** A modal dialog makes all outside it inert, so the overlay moves in while one is open. */
  mount(): void {
    const parent = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.documentElement;
    if (this.element.parentNode !== parent) parent.append(this.element);
    if (!this.surface.matches(":popover-open")) this.surface.showPopover();
    this.surface.style.colorScheme = themeOf();
  }
}
