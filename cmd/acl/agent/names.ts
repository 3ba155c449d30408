/** The commands that each carry out one action, with their summaries. */

export const COMPACT = {
  "click": "Click an element",
  "hover": "Move the pointer over an element",
  "focus": "Give an element the focus",
  "double-click": "Double-click an element",
  "context-click": "Right-click an element",
  "fill": "Replace the text of a field",
  "type": "Add to the text of a field, key by key",
  "insert-text": "Put text at the caret",
  "check": "Check a checkbox or a radio button",
  "uncheck": "Uncheck a checkbox",
  "select": "Choose options of a list",
  "drag": "Drag one element onto another",
  "press": "Press a key",
  "wheel": "Turn the mouse wheel",
  "viewport": "Resize the viewport",
  "screenshot": "Save a screenshot",
};
export type CompactName = keyof typeof COMPACT;
