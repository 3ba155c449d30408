/** English names as APIs write them: splitting, joining and making singular. */

/** `petOwner_id` and `/pet-owner/{id}` both give `pet`, `owner`, `id`. */
export function wordsOf(text: string): string[] {
  return text.replace(/(\p{Ll}|\d)(\p{Lu})/gu, "$1 $2").toLowerCase().split(/[^\p{L}\d]+/u).filter(Boolean);
}

/** The words, with each pair of neighbours joined too, so that `log-out` and `stepDown` are found. */
export function spellings(text: string): string[] {
  const words = wordsOf(text);
  return [...words, ...words.slice(1).map((word, index) => words[index] + word)];
}

export function camelCase(...parts: string[]): string {
  return parts.flatMap(wordsOf).map((word, index) => index ? word[0].toUpperCase() + word.slice(1) : word).join("");
}

/** A name with case and separators dropped, for comparing `pet_id` with `petId`. */
export function folded(name: string): string {
  return wordsOf(name).join("");
}

const SINGULARS: [RegExp, string][] = [
  [/(ss|us|is|news|series|sys)$/, "$1"],
  [/(ss|status|alias|x|ch|sh)es$/, "$1"],
  [/([^aeiou])ies$/, "$1y"],
  [/s$/, ""],
];

export function singular(word: string): string {
  const [pattern, replacement] = SINGULARS.find(([pattern]) => pattern.test(word)) ?? [/$/, ""];
  return word.replace(pattern, replacement) || word;
}

/** `name`, or `name2`, `name3`… if it is taken. Case is ignored, since names become file names. */
export function claim(taken: Set<string>, name: string): string {
  let free = name;
  for (let count = 2; taken.has(free.toLowerCase()); count++) free = `${name}${count}`;
  taken.add(free.toLowerCase());
  return free;
}
