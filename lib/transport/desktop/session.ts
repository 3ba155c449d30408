/** What an application runs in: an X display, and an accessibility bus. We start those that we do not share. */
import { messageOf } from "../../core/diagnostic.ts";
import { join } from "../../core/path.ts";
import { percentEncode, utf8 } from "../../core/text.ts";
import { type Patience, poll, within } from "../patience.ts";
import { privateFolder, removeFolder } from "../process/folder.ts";
import type { OwnedProcess } from "../process/owned.ts";
import { Watchdog } from "../process/watchdog.ts";
import { Bus, CallFailed } from "./dbus/bus.ts";
import { guiProblem } from "./failure.ts";
import { type DisplayKind, howToInstall, startProgram } from "./programs.ts";

const SCREEN = "1920x1080x24";
/** Far above the numbers of real displays, whose clients would otherwise find ours first. */
const FIRST_DISPLAY = 1000;
const DISPLAYS = 50_000;
/** A server that is asked to end takes its traces off the display. */
const GRACE_MS = 500;

/** An entry of an Xauthority file: any address, any display, and a random cookie. */
function authority(): Uint8Array {
  const anyFamily = [0xff, 0xff];
  const fields = [[], [], utf8("MIT-MAGIC-COOKIE-1"), crypto.getRandomValues(new Uint8Array(16))];
  return Uint8Array.from([...anyFamily, ...fields.flatMap((bytes) => [0, bytes.length, ...bytes])]);
}

export class Session {
  /** Removed with the session. */
  readonly folder: string = privateFolder("aat-desktop-");
  /** The variables that lead a program to this display and these buses. */
  readonly env: Record<string, string> = {};
  /** If not, the display is the user's, and shows more than the application. */
  hasOwnDisplay = false;
  readonly #watchdog = new Watchdog({ folder: this.folder });
  readonly #servers: OwnedProcess[] = [];

  /** Gives a connection to the accessibility bus. Close the session even if this fails. */
  async start(display: DisplayKind, patience: Patience): Promise<Bus> {
    this.hasOwnDisplay = display === "private";
    if (this.hasOwnDisplay) await this.#startDisplay(patience);
    const shared = display === "current" ? Deno.env.get("DBUS_SESSION_BUS_ADDRESS") : undefined;
    const sessionBus = shared || await this.#startSessionBus(patience);
    const late = () => guiProblem("display_start_failed", "the accessibility bus did not answer");
    return await within(patience, this.#connect(sessionBus), late);
  }

  async close(timeoutMs: number): Promise<void> {
    const stopped = await Promise.allSettled(this.#servers.map((server) => server.stop(timeoutMs, GRACE_MS)));
    await removeFolder(this.folder).finally(() => this.#watchdog.dismiss());
    for (const result of stopped) if (result.status === "rejected") throw result.reason;
  }

  /** Only those who can read the cookie can connect, and no socket is left in /tmp. */
  async #startDisplay(patience: Patience): Promise<void> {
    const number = FIRST_DISPLAY + Math.floor(Math.random() * DISPLAYS);
    const cookie = join(this.folder, "Xauthority");
    Deno.writeFileSync(cookie, authority(), { mode: 0o600 });
    const closed = ["-auth", cookie, "-nolisten", "tcp", "-nolisten", "unix"];
    const args = [`:${number}`, "-displayfd", "1", "-noreset", "-screen", "0", SCREEN, ...closed];
    await this.#startServer("Xvfb", args, new RegExp(`^${number}$`, "m"), patience);
    // Xvfb has no graphics card, and GTK 4 that draws through OpenGL in software is too busy to answer us.
    Object.assign(this.env, { DISPLAY: `:${number}`, XAUTHORITY: cookie, GSK_RENDERER: "cairo" });
  }

  async #startSessionBus(patience: Patience): Promise<string> {
    const address = `unix:path=${percentEncode(join(this.folder, "bus"))}`;
    // Without gvfs and portals, which the bus would otherwise start for each scenario.
    Object.assign(this.env, { XDG_RUNTIME_DIR: this.folder, GIO_USE_VFS: "local", GTK_USE_PORTAL: "0" });
    const args = ["--session", "--nofork", "--print-address", `--address=${address}`];
    await this.#startServer("dbus-daemon", args, /^unix:/m, patience);
    this.env.DBUS_SESSION_BUS_ADDRESS = address;
    return address;
  }

  /** Resolves once the server prints what `ready` matches. */
  async #startServer(program: string, args: string[], ready: RegExp, patience: Patience): Promise<void> {
    const { process, said } = startProgram(program, { args, env: this.env });
    this.#servers.push(process);
    await poll(patience, () => ready.test(said()) || !process.running);
    if (process.running && ready.test(said())) return;
    throw guiProblem("display_start_failed", `${program} did not start: ${said() || "it gave no reason"}`);
  }

  /** Asking the session bus for the accessibility bus starts that. */
  async #connect(sessionBus: string): Promise<Bus> {
    let asked: Bus | undefined;
    try {
      asked = await Bus.connect(sessionBus);
      const address = await asked.call<string>({
        to: ["org.a11y.Bus", "/org/a11y/bus"],
        method: "org.a11y.Bus.GetAddress",
      });
      this.env.AT_SPI_BUS_ADDRESS = address;
      return await Bus.connect(address);
    } catch (thrown) {
      const advice = thrown instanceof CallFailed ? `; install AT-SPI (${howToInstall(["at-spi2-core"])})` : "";
      throw guiProblem("command_unavailable", `cannot reach the accessibility bus: ${messageOf(thrown)}${advice}`);
    } finally {
      asked?.close();
    }
  }
}
