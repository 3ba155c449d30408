import { userInfo } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { findProgram, freePorts, runProgram, startServer } from "./programs.ts";

const NOBODY = 65534;

function settings(runUser, port) {
  return `RUN_USER = ${runUser}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
; Basic auth hashes the password on every request, so the cheapest hash saves most of a test's time.
PASSWORD_HASH_ALGO = pbkdf2_v1
DISABLE_WEBHOOKS = true
; Nothing may make this server call another host.
[repository]
DISABLE_MIGRATIONS = true
[mirror]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;
}

/** False for a program in a checkout under /root, for one. */
function anyoneCanReach(path) {
  return (Deno.statSync(path).mode & 1) === 1 && (dirname(path) === path || anyoneCanReach(dirname(path)));
}

/** An empty Gitea with one administrator. Gives `{url, user, password}`; the API is under `${url}/api/v1`. */
export function startGitea() {
  return startServer("gitea", async (folder) => {
    let program = findProgram("gitea");
    const [port] = freePorts(1);
    const url = `http://127.0.0.1:${port}`;
    const user = "tester";
    const password = `pw-${crypto.randomUUID()}`;
    // Gitea refuses to run as root.
    const asRoot = Deno.uid() === 0;
    const runUser = asRoot ? "nobody" : userInfo().username;
    const config = join(folder, "app.ini");
    await Deno.writeTextFile(config, settings(runUser, port));
    if (asRoot) {
      if (!anyoneCanReach(program)) await Deno.copyFile(program, program = join(folder, "gitea"));
      for (const path of [folder, config]) await Deno.chown(path, NOBODY, NOBODY);
    }
    const options = {
      cwd: folder,
      // conda-forge puts the git that Gitea needs beside it.
      env: { HOME: folder, USER: runUser, PATH: dirname(program) + delimiter + Deno.env.get("PATH") },
      ...asRoot && { uid: NOBODY, gid: NOBODY },
    };
    const gitea = (...args) => [program, "-w", folder, "-c", config, ...args];
    await runProgram(gitea("migrate"), options);
    const account = [`--username=${user}`, `--password=${password}`, `--email=${user}@example.com`];
    await runProgram(gitea("admin", "user", "create", "--admin", "--must-change-password=false", ...account), options);
    return { command: gitea("web"), options, readyUrl: `${url}/api/v1/version`, details: { url, user, password } };
  });
}
