/** Template text for lists of parts, some of which are sent only when their input has a value. */

export interface Piece {
  input: string;
  optional?: boolean;
  text: string;
}

function when(pieces: readonly Piece[], text: string): string {
  const names = pieces.map(({ input }) => input).join("|");
  return `{{?${names}}}${text}{{/${names}}}`;
}

/**
 * A separator belongs between two runs of optional pieces only when both have one to send.
 * Halving keeps those conditions short, where listing all earlier pieces would grow with the square.
 */
function joinOptional(pieces: readonly Piece[], separator: string): string {
  if (pieces.length <= 1) return pieces.map((piece) => when([piece], piece.text)).join("");
  const left = pieces.slice(0, pieces.length >> 1);
  const right = pieces.slice(pieces.length >> 1);
  return joinOptional(left, separator) + when(left, when(right, separator)) + joinOptional(right, separator);
}

/** The pieces with `separator` between those that are sent, and `opening` first if any is. */
export function joinPieces(pieces: readonly Piece[], separator: string, opening = ""): string {
  const always = pieces.filter((piece) => !piece.optional).map((piece) => piece.text);
  const optional = pieces.filter((piece) => piece.optional);
  if (always.length > 0) {
    return opening + always.join(separator) + optional.map((piece) => when([piece], separator + piece.text)).join("");
  }
  if (optional.length === 1) return when(optional, opening + optional[0].text);
  return (opening && optional.length > 0 ? when(optional, opening) : "") + joinOptional(optional, separator);
}

/** A JSON object. `quoted` puts a member's placeholder inside a string. */
export function jsonTemplate(members: readonly (Omit<Piece, "text"> & { key: string; quoted: boolean })[]): string {
  const pieces = members.map((member) => {
    const key = JSON.stringify(member.key).replaceAll("{", "\\u007b");
    return { ...member, text: `\n  ${key}: ${member.quoted ? `"{{${member.input}}}"` : `{{${member.input}}}`}` };
  });
  return members.length > 0 ? `{ ${joinPieces(pieces, ",")}\n}\n`.replace(/^\{ \n/, "{\n") : "{}";
}
