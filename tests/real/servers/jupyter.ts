import { findProgram, freePorts, startServer } from "./programs.ts";

/** A Jupyter Server on a folder that holds one file. Gives `{url, token}`. */
export function startJupyter() {
  return startServer("jupyter", (folder) => {
    const [port] = freePorts(1);
    const token = crypto.randomUUID();
    Deno.mkdirSync(`${folder}/files/ours`, { recursive: true });
    Deno.writeTextFileSync(`${folder}/files/ours/notes.txt`, "precious");
    const flags = ["--allow-root", "--ip=127.0.0.1", `--port=${port}`, `--ServerApp.root_dir=${folder}/files`];
    return {
      command: [findProgram("jupyter-server"), ...flags],
      options: { env: { HOME: folder, JUPYTER_TOKEN: token } },
      readyUrl: `http://127.0.0.1:${port}/api/`,
      details: { url: `http://127.0.0.1:${port}`, token },
    };
  });
}
