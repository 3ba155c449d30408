/** The roles of AT-SPI, and the names under which suites for macOS and for the web know them. */
import { own } from "../../core/json.ts";

/** In the order of their numbers. Toolkits word them differently, so we ask for the number. */
export const ROLES: readonly string[] = `invalid, accelerator label, alert, animation, arrow, calendar, canvas,
check box, check menu item, color chooser, column header, combo box, date editor, desktop icon, desktop frame, dial,
dialog, directory pane, drawing area, file chooser, filler, focus traversable, font chooser, frame, glass pane,
html container, icon, image, internal frame, label, layered pane, list, list item, menu, menu bar, menu item,
option pane, page tab, page tab list, panel, password text, popup menu, progress bar, push button, radio button,
radio menu item, root pane, row header, scroll bar, scroll pane, separator, slider, spin button, split pane, status bar,
table, table cell, table column header, table row header, tearoff menu item, terminal, text, toggle button, tool bar,
tool tip, tree, tree table, unknown, viewport, window, extended, header, footer, paragraph, ruler, application,
autocomplete, editbar, embedded, entry, chart, caption, document frame, heading, page, section, redundant object, form,
link, input method window, table row, tree item, document spreadsheet, document presentation, document text,
document web, document email, comment, list box, grouping, image map, notification, info bar, level bar, title bar,
block quote, audio, video, definition, article, landmark, log, marquee, math, rating, timer, static, math fraction,
math root, subscript, superscript, description list, description term, description value, footnote, content deletion,
content insertion, mark, suggestion, push button menu, switch`.split(/,\s/);

const BUTTONS = ["push button", "toggle button", "push button menu"];
const FIELDS = ["text", "entry", "password text"];
const MENU_ITEMS = ["menu item", "check menu item", "radio menu item", "menu"];
const WINDOWS = ["frame", "window", "dialog", "alert", "file chooser"];

const MACOS: Record<string, string[]> = {
  AXButton: BUTTONS,
  AXCell: ["table cell"],
  AXCheckBox: ["check box", "toggle button", "switch"],
  AXComboBox: ["combo box"],
  AXDisclosureTriangle: ["toggle button"],
  AXGroup: ["panel", "grouping", "filler", "section"],
  AXHeading: ["heading"],
  AXImage: ["image", "icon"],
  AXIncrementor: ["spin button"],
  AXLevelIndicator: ["level bar"],
  AXLink: ["link"],
  AXList: ["list", "list box"],
  AXMenu: ["menu", "popup menu"],
  AXMenuBar: ["menu bar"],
  AXMenuBarItem: ["menu", "menu item"],
  AXMenuButton: ["push button menu", "toggle button"],
  AXMenuItem: MENU_ITEMS,
  AXOutline: ["tree", "tree table"],
  AXPopUpButton: ["combo box"],
  AXProgressIndicator: ["progress bar"],
  AXRadioButton: ["radio button", "page tab"],
  AXRadioGroup: ["panel", "grouping"],
  AXRow: ["table row", "list item", "tree item"],
  AXScrollArea: ["scroll pane"],
  AXScrollBar: ["scroll bar"],
  AXSearchField: ["text", "entry"],
  AXSecureTextField: ["password text"],
  AXSheet: ["dialog", "alert", "file chooser"],
  AXSlider: ["slider"],
  AXSplitGroup: ["split pane"],
  AXStaticText: ["label", "static"],
  AXTabGroup: ["page tab list"],
  AXTable: ["table", "tree table"],
  AXTextArea: ["text", "entry"],
  AXTextField: FIELDS,
  AXToolbar: ["tool bar"],
  AXWebArea: ["document web"],
  AXWindow: WINDOWS,
};

/** ARIA's names, where AT-SPI has another. */
const WEB: Record<string, string[]> = {
  button: BUTTONS,
  cell: ["table cell"],
  checkbox: ["check box"],
  columnheader: ["column header", "table column header"],
  combobox: ["combo box"],
  img: ["image", "icon"],
  listbox: ["list box"],
  listitem: ["list item"],
  menuitem: MENU_ITEMS,
  progressbar: ["progress bar"],
  radio: ["radio button"],
  row: ["table row"],
  spinbutton: ["spin button"],
  tab: ["page tab"],
  textbox: FIELDS,
};

/** Every name that a target may give. */
export const ROLE_NAMES: readonly string[] = [...ROLES, ...Object.keys(MACOS), ...Object.keys(WEB)];

/** The roles of AT-SPI that a name stands for. */
export function rolesNamed(name: string): readonly string[] {
  return own(MACOS, name) ?? own(WEB, name) ?? [name];
}
