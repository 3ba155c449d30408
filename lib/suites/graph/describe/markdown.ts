/** Writes Markdown and Mermaid in which a project's own text stays text. A page is a list of blocks. */

/** Text for one line of Markdown: a heading, a list item or a table cell. */
export function inlineText(text: string): string {
  return text.trim().replace(/[\\`*[\]<>|~&]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|^[#+-]/g, "\\$&").replace(
    /\s*\n\s*/g,
    " ",
  );
}

export function titled(heading: string, blocks: string[]): string[] {
  return blocks.length > 0 ? [heading, ...blocks] : [];
}

export function list(items: string[]): string[] {
  return items.length > 0 ? [items.map((item) => `- ${item}`).join("\n")] : [];
}

export function page(blocks: readonly string[]): string {
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

export function table(heading: readonly string[], rows: readonly (readonly (string | undefined)[])[]): string[] {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  if (rows.length === 0) return [];
  return [
    [
      line(heading),
      line(heading.map(() => "---")),
      ...rows.map((row) => line(row.map((cell) => inlineText(cell ?? "")))),
    ].join("\n"),
  ];
}

/** A quoted Mermaid label, in which anything but plain words is a character code. */
export function mermaidLabel(text: string): string {
  return `"${text.replace(/[^\p{L}\p{N} _.,-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}

/** A name that is safe as a file name on any system. */
export function fileName(name: string): string {
  return name.replace(/[^\p{L}\p{N}_-]/gu, (character) => `~${character.codePointAt(0)?.toString(16)}`);
}
