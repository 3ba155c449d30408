/** The roles of WAI-ARIA 1.2. */
import { nearest } from "../../../core/suggest.ts";

const ROLES = `alert alertdialog application article banner blockquote button caption cell checkbox code columnheader
combobox complementary contentinfo definition deletion dialog directory document emphasis feed figure form generic grid
gridcell group heading image img insertion link list listbox listitem log main mark marquee math menu menubar menuitem
menuitemcheckbox menuitemradio meter navigation none note option paragraph presentation progressbar radio radiogroup
region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong subscript superscript
switch tab table tablist tabpanel term text textbox time timer toolbar tooltip tree treegrid treeitem`.split(/\s+/);

/** The role that this one is a misspelling of, if it is. A page may also have roles of its own. */
export function roleMeantBy(written: string): string | undefined {
  return ROLES.includes(written) ? undefined : nearest(written, ROLES);
}
