/** Lets the terminal reporter draw for a client that is no terminal. */
import { Screen } from "../report/terminal/screen.ts";

export function screenInto(take: (text: string) => void): Screen {
  const decoder = new TextDecoder();
  return new Screen({
    isTerminal: () => false,
    writeSync(bytes) {
      take(decoder.decode(bytes));
      return bytes.length;
    },
  });
}
