/**
 * Rewrites a regular expression from another language for JavaScript's Unicode mode. Descriptions are often generated
 * from server code, and so carry the patterns of Ruby, Python, Java, Go or PCRE.
 */
import { own } from "../../core/json.ts";
import { POSIX_CLASSES } from "../../query/re2.ts";

const END = String.raw`(?![\s\S])`;

/** Escapes that JavaScript lacks. */
const ESCAPES = new Map([
  ["\\A", String.raw`(?<![\s\S])`],
  ["\\z", END],
  ["\\Z", String.raw`(?=\n?${END})`],
  ["\\R", String.raw`(?:\r\n|[\n-\r\x85\u2028\u2029])`],
  ["\\a", String.raw`\x07`],
  ["\\e", String.raw`\x1b`],
]);

const ESCAPE = /\\Q.*?(?:\\E|$)|\\[pPxu]\{[^}]*\}|\\[pP]\w|\\k<\w+>|\\0[0-7]{0,2}|\\./su.source;
const CLASS = /\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]/su.source;
const GROUP_START = /\(\?P=\w+\)|\(\?#[^)]*\)|\((?:\?(?:P?<\w+>|<?[=!]|>|[a-z]*(?:-[a-z]+)?:))?/u.source;
const QUANTIFIER = /(?:[*+?]|\{\d+(?:,\d*)?\}|\{,\d+\})[?+]?/u.source;
const TOKEN = new RegExp(`${ESCAPE}|${CLASS}|${GROUP_START}|${QUANTIFIER}|.`, "gsu");
const CLASS_TOKEN = new RegExp(String.raw`\[:\^?\w+:\]|${ESCAPE}|.`, "gsu");
const IS_QUANTIFIER = new RegExp(`^${QUANTIFIER}$`, "u");

/** Stands for whatever has no equal in JavaScript. It is a syntax error there, so the pattern is refused. */
const UNTRANSLATABLE = "\\Y";

function literal(text: string): string {
  return text.replace(/[^A-Za-z\d]/gsu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** `\p{…}`. Java has the POSIX classes here, and puts `Is` before a name. Most languages name a script without `Script=`. */
function property(token: string, isInClass: boolean): string {
  const written = token.slice(2).replace(/[{}]/g, "");
  const isNegated = (token[1] === "P") !== written.startsWith("^");
  const name = written.replace(/^\^?(?:Is(?=[A-Z]))?/, "");
  const letter = isNegated ? "P" : "p";
  const spellings = [name, `Script=${name}`].map((one) => `\\${letter}{${one}}`);
  const posix = own(POSIX_CLASSES, name.toLowerCase());
  if (posix === undefined) return spellings.find((one) => tryRegExp(one, "u")) ?? UNTRANSLATABLE;
  if (!isInClass) return `[${isNegated ? "^" : ""}${posix}]`;
  return isNegated ? UNTRANSLATABLE : posix;
}

function escape(token: string, isInClass: boolean): string {
  if (/^\\[pP]./.test(token)) return property(token, isInClass);
  if (token.startsWith("\\Q")) return literal(token.slice(2).replace(/\\E$/, ""));
  if (token.startsWith("\\x{")) return `\\u${token.slice(2)}`;
  if (token.startsWith("\\0")) return `\\u{${parseInt(token.slice(1), 8).toString(16)}}`;
  if (!/^\\[A-Za-z\d]/.test(token)) return literal(token.slice(1));
  const meaning = ESCAPES.get(token);
  return meaning === undefined || (isInClass && meaning.startsWith("(")) ? token : meaning;
}

function characterClass(token: string): string {
  const opening = token.startsWith("[^") ? "[^" : "[";
  const members = token.slice(opening.length, -1).match(CLASS_TOKEN) ?? [];
  if (token.includes("&&[")) return UNTRANSLATABLE;
  const isSet = (member: string | undefined) => /^(\\[dDsSwWpP]|\[:)/.test(member ?? "");
  const rewritten = members.map((member, index) => {
    if (member.startsWith("[:")) return own(POSIX_CLASSES, member.slice(2, -2)) ?? UNTRANSLATABLE;
    if (member.startsWith("\\")) return escape(member, true);
    // Beside a set such as `\w`, a hyphen cannot make a range and so stands for itself.
    const isPlainHyphen = member === "-" && (isSet(members[index - 1]) || isSet(members[index + 1]));
    return member === "]" || isPlainHyphen ? literal(member) : member;
  });
  return `${opening}${rewritten.join("")}]`;
}

function groupStart(token: string): string {
  // Ruby writes every flag of a group, those that are off too, and its `m` is our `s`.
  const ruby = /^\(\?(?=[mix-]{4}:)([mi]*)-/.exec(token);
  return ruby ? `(?${ruby[1].replace("m", "s")}:` : token.replace("(?P<", "(?<");
}

/** The pattern in JavaScript's syntax. What cannot be said there makes the result fail to compile. */
export function toJavaScript(pattern: string): string {
  const tokens: string[] = pattern.match(TOKEN) ?? [];
  const hasNumberedReference = tokens.some((token) => /^\\[1-9]/.test(token));
  let atomicGroups = 0;
  // A lookahead never gives back what it matched, which is all that "atomic" means. It takes up a group number.
  const atomic = (inner: string) => {
    const name = `atomic${++atomicGroups}`;
    return hasNumberedReference ? UNTRANSLATABLE : `(?:(?=(?<${name}>${inner}))\\k<${name}>)`;
  };
  const enclosing: { opening: string; atoms: string[] }[] = [];
  let atoms: string[] = [];
  for (const token of tokens) {
    if (token.startsWith("(?#")) continue;
    if (token.startsWith("(?P=")) atoms.push(`\\k<${token.slice(4, -1)}>`);
    else if (token.startsWith("(")) {
      enclosing.push({ opening: token, atoms });
      atoms = [];
    } else if (token === ")") {
      const group = enclosing.pop();
      if (!group) return UNTRANSLATABLE;
      const inner = atoms.join("");
      atoms = group.atoms;
      atoms.push(group.opening === "(?>" ? atomic(inner) : `${groupStart(group.opening)}${inner})`);
    } else if (IS_QUANTIFIER.test(token)) {
      const repeatedAtom = atoms.pop();
      if (repeatedAtom === undefined) return UNTRANSLATABLE;
      const isPossessive = token.length > 1 && token.endsWith("+");
      const repeated = repeatedAtom + (isPossessive ? token.slice(0, -1) : token).replace("{,", "{0,");
      atoms.push(isPossessive ? atomic(repeated) : repeated);
    } else if (token.startsWith("\\")) atoms.push(escape(token, false));
    else if (token.length > 1 && token.startsWith("[")) atoms.push(characterClass(token));
    else atoms.push(/^[{}\]]$/.test(token) ? literal(token) : token);
  }
  return enclosing.length > 0 ? UNTRANSLATABLE : atoms.join("");
}

export function tryRegExp(source: string, flags: string): RegExp | undefined {
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}
