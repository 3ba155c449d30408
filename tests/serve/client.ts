// The official MCP client, connected to the real command.
import assert from "node:assert/strict";
import { Client } from "npm:@modelcontextprotocol/sdk@1.32.3/client/index.js";
import { StdioClientTransport } from "npm:@modelcontextprotocol/sdk@1.32.3/client/stdio.js";
import { StreamableHTTPClientTransport } from "npm:@modelcontextprotocol/sdk@1.32.3/client/streamableHttp.js";
import { AAT, spawnAat } from "../support/mod.ts";

export const TRANSPORTS = ["stdio", "http"];
export const TOKEN = "a-token-for-tests";

/** Starts a command with `--http`, and gives its endpoint. */
export async function listening(folder, args, env = {}) {
  const child = spawnAat(`${args} --http --port 0`, { cwd: folder.path, env });
  let stderr = "";
  for await (const chunk of child.stderr.values({ preventCancel: true })) {
    if (/http:\S+\n/.test(stderr += new TextDecoder().decode(chunk))) break;
  }
  const url = /http:\S+/.exec(stderr)?.[0] ?? assert.fail(stderr);
  return { url, stderr, [Symbol.asyncDispose]: async () => void (child.kill(), await child.output()) };
}

export async function connect(folder, args, transport = "stdio", env = {}) {
  const client = new Client({ name: "test", version: "1" });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  const server = transport === "http" ? await listening(folder, args, { AAT_MCP_TOKEN: TOKEN, ...env }) : undefined;
  await client.connect(
    server
      ? new StreamableHTTPClientTransport(new URL(server.url), {
        requestInit: { headers: { Authorization: `Bearer ${TOKEN}` } },
      })
      : new StdioClientTransport({
        command: AAT[0],
        args: [...AAT.slice(1), ...args.split(" ")],
        cwd: folder.path,
        env: { ...Deno.env.toObject(), NO_PROXY: "127.0.0.1", ...env },
      }),
  );
  const calling = (isError) => async (name, args = {}, options = {}) => {
    const result = await client.callTool({ name, arguments: args }, undefined, options);
    assert.equal(result.isError ?? false, isError, `${name}: ${result.content[0].text}`);
    return result.content[0].text;
  };
  return {
    client,
    /** What the client could not make sense of, such as stray text on standard output. */
    errors,
    call: calling(false),
    refused: calling(true),
    names: async () => (await client.listTools()).tools.map(({ name }) => name).sort(),
    async [Symbol.asyncDispose]() {
      await client.close();
      await server?.[Symbol.asyncDispose]();
    },
  };
}
