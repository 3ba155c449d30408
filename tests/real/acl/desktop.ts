// GTK applications from Debian, and a check that no display, bus or application outlives its run.
import { Bench, suite } from "./support.ts";

export const guiSuite = (scenarios) => suite(scenarios, 'surface = "gui"');

export const launching = (
  program,
  ...args
) => [`--gui-executable=${program}`, ...args.map((arg) => `--gui-arg=${arg}`)];

/** A machine with no display. All that a run starts has its TMPDIR, or a folder in that, by which it can be told. */
export class Desk extends Bench {
  env = { TMPDIR: this.temporary, DISPLAY: "", DBUS_SESSION_BUS_ADDRESS: "", LC_ALL: "C.UTF-8" };

  /** The programs that are running, as `{ pid, command }`. */
  get processes() {
    return [...Deno.readDirSync("/proc")].filter(({ name }) => /^\d+$/.test(name)).flatMap(({ name }) => {
      try {
        const isOurs = Deno.readTextFileSync(`/proc/${name}/environ`).includes(`TMPDIR=${this.temporary}`);
        return isOurs ? { pid: Number(name), command: Deno.readTextFileSync(`/proc/${name}/cmdline`) } : [];
      } catch {
        // It has ended.
        return [];
      }
    });
  }

  get leftovers() {
    return [...this.processes, ...super.leftovers];
  }
}

export function sizeOfPng(path) {
  const view = new DataView(Deno.readFileSync(path).buffer);
  return { width: view.getUint32(16), height: view.getUint32(20) };
}
