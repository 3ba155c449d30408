import { DatabaseSync } from "node:sqlite";
import { findProgram, freePorts, startServer } from "./programs.ts";

const SCHEMA = "/usr/share/pdns-backend-sqlite3/schema/schema.sqlite3.sql";

/** An empty PowerDNS Authoritative Server that contacts no other. Gives `{url, key}`; the API is under `${url}/api/v1`. */
export function startPowerDns() {
  return startServer("powerdns", (folder) => {
    const [dnsPort, port] = freePorts(2);
    const key = `key-${crypto.randomUUID()}`;
    const database = new DatabaseSync(`${folder}/zones.db`);
    database.exec(Deno.readTextFileSync(SCHEMA));
    database.close();
    const settings = {
      "launch": "gsqlite3",
      "gsqlite3-database": `${folder}/zones.db`,
      "gsqlite3-dnssec": "yes",
      "socket-dir": folder,
      "local-address": "127.0.0.1",
      "local-port": dnsPort,
      "security-poll-suffix": "",
      "primary": "no",
      "secondary": "no",
      "api": "yes",
      "api-key": key,
      "webserver-address": "127.0.0.1",
      "webserver-port": port,
    };
    const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
    return {
      command: [findProgram("pdns_server"), "--no-config", ...flags],
      readyPort: port,
      details: { url: `http://127.0.0.1:${port}`, key },
    };
  });
}
