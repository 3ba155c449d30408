/** A connection to a D-Bus message bus, on which many calls can be under way at once. */
import { percentDecode, utf8 } from "../../../core/text.ts";
import { type Address, type Call, decodeReply, encodeCall, wholeMessageLength } from "./message.ts";
import type { Value } from "./wire.ts";

const THE_BUS: Address = ["org.freedesktop.DBus", "/org/freedesktop/DBus"];

/** The error with which a call was answered. */
export class CallFailed extends Error {}

/** The socket in an address such as `unix:path=/run/bus,guid=…`. */
function socketOf(address: string): string {
  const found = /(?:^|;)unix:(?:[^;]*,)?(path|abstract)=([^,;]*)/.exec(address);
  if (!found) throw new Error(`${address} is not the address of a Unix socket`);
  const [, kind, path] = found;
  return (kind === "abstract" ? "\0" : "") + percentDecode(path);
}

export class Bus {
  readonly #waiting = new Map<number, PromiseWithResolvers<Value[]>>();
  readonly #output: WritableStreamDefaultWriter<Uint8Array>;
  #serial = 0;
  #lost?: Error;

  private constructor(readonly socket: Deno.UnixConn) {
    this.#output = socket.writable.getWriter();
  }

  static async connect(address: string): Promise<Bus> {
    const bus = new Bus(await Deno.connect({ transport: "unix", path: socketOf(address) }));
    try {
      await bus.#authenticate();
      bus.#listen().catch(() => {}).finally(() => bus.close());
      await bus.call({ to: THE_BUS, method: "org.freedesktop.DBus.Hello" });
      return bus;
    } catch (thrown) {
      bus.close();
      throw thrown;
    }
  }

  /** Gives the first value of the reply, which is of the type `T` by the method's definition. */
  async call<T>(call: Call): Promise<T> {
    if (this.#lost) throw this.#lost;
    const serial = ++this.#serial;
    const reply = Promise.withResolvers<Value[]>();
    const message = encodeCall(call, serial);
    this.#waiting.set(serial, reply);
    this.#output.write(message).catch(() => this.close());
    const [value] = await reply.promise;
    return value as T;
  }

  /** `name` comes with its interface, as a method does. */
  property<T>(to: Address, name: string): Promise<T> {
    return this.call({ to, method: "org.freedesktop.DBus.Properties.Get", signature: "ss", values: split(name) });
  }

  /** Sets a property that holds a double. */
  async setNumber(to: Address, name: string, value: number): Promise<void> {
    const values = [...split(name), ["d", value]];
    await this.call({ to, method: "org.freedesktop.DBus.Properties.Set", signature: "ssv", values });
  }

  /** The id of the process behind a connection. */
  processOf(holder: string): Promise<number> {
    const method = "org.freedesktop.DBus.GetConnectionUnixProcessID";
    return this.call({ to: THE_BUS, method, signature: "s", values: [holder] });
  }

  close(): void {
    if (this.#lost) return;
    this.#lost = new Error("the connection to the bus is closed");
    for (const { reject } of this.#waiting.values()) reject(this.#lost);
    this.#waiting.clear();
    try {
      this.socket.close();
    } catch {
      // The other end has closed it.
    }
  }

  async #authenticate(): Promise<void> {
    await this.#output.write(utf8(`\0AUTH EXTERNAL ${utf8(`${Deno.uid()}`).toHex()}\r\n`));
    const line = new Uint8Array(256);
    await this.socket.read(line);
    if (!new TextDecoder().decode(line).startsWith("OK ")) throw new Error("the bus does not admit this user");
    await this.#output.write(utf8("BEGIN\r\n"));
  }

  async #listen(): Promise<void> {
    let unread = new Uint8Array();
    for await (const chunk of this.socket.readable) {
      const joined = new Uint8Array(unread.length + chunk.length);
      joined.set(unread);
      joined.set(chunk, unread.length);
      unread = joined;
      for (let length; (length = wholeMessageLength(unread)) !== undefined; unread = unread.subarray(length)) {
        this.#receive(unread.subarray(0, length));
      }
    }
  }

  #receive(message: Uint8Array): void {
    const reply = decodeReply(message);
    if (!reply) return;
    const waiting = this.#waiting.get(reply.serial);
    this.#waiting.delete(reply.serial);
    if (reply.error) waiting?.reject(new CallFailed([reply.error, ...reply.values].join(": ")));
    else waiting?.resolve(reply.values);
  }
}

function split(name: string): string[] {
  const dot = name.lastIndexOf(".");
  return [name.slice(0, dot), name.slice(dot + 1)];
}
