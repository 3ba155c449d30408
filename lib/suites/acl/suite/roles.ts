/** The roles that a target may name. Where a target is expected to be hidden, a misspelt one would pass. */
import { nearest, suggestion } from "../../../core/suggest.ts";
import { ROLE_NAMES } from "../../../transport/desktop/roles.ts";
import type { Attributes } from "../syntax/attributes.ts";
import type { SurfaceName } from "./action.ts";

/** Those of WAI-ARIA 1.2. */
const ROLES = `alert alertdialog application article banner blockquote button caption cell checkbox code columnheader
combobox complementary contentinfo definition deletion dialog directory document emphasis feed figure form generic grid
gridcell group heading image img insertion link list listbox listitem log main mark marquee math menu menubar menuitem
menuitemcheckbox menuitemradio meter navigation none note option paragraph presentation progressbar radio radiogroup
region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong subscript superscript
switch tab table tablist tabpanel term text textbox time timer toolbar tooltip tree treegrid treeitem`.split(/\s+/);

/** A page may have roles of its own, so on the web only a near miss is wrong. */
function isMisspelt(role: string, surface: SurfaceName): boolean {
  if (surface === "gui") return !ROLE_NAMES.includes(role);
  return !ROLES.includes(role) && nearest(role, ROLES) !== undefined;
}

/** Refuses a step that has a `role()` target with a role which the surface does not know. */
export function checkRoles(from: Attributes, surface: SurfaceName): void {
  for (const [key, { value }] of from.block.attributes) {
    const first = value.kind === "call" && value.name === "role" ? value.items[0] : undefined;
    if (first?.kind !== "scalar") continue;
    const role = String(first.value);
    if (role.includes("{{") || !isMisspelt(role, surface)) continue;
    from.refuse(
      "target_invalid",
      key,
      `unknown role "${role}"${suggestion(role, surface === "gui" ? ROLE_NAMES : ROLES)}`,
    );
  }
}
