// Real servers that publish their own description. Each gives `{url, description, env, data()}`, where `data` reads
// the listings that would show anything left behind or changed.
import { startGitea } from "./gitea.ts";
import { startJupyter } from "./jupyter.ts";
import { startPowerDns } from "./powerdns.ts";
import { startPrefect } from "./prefect.ts";
import { startVault } from "./vault.ts";

async function textsAt(base, paths, init) {
  const read = async (path) => {
    const response = await fetch(`${base}/${path}`, init);
    if (!response.ok) throw new Error(`${path} answered ${response.status}`);
    return [path, await response.text()];
  };
  return Object.fromEntries(await Promise.all(paths.split(" ").map(read)));
}

async function gitea() {
  const server = await startGitea();
  const headers = { authorization: `Basic ${btoa(`${server.user}:${server.password}`)}` };
  const listings = "admin/users admin/orgs admin/emails admin/hooks?type=all repos/search user/keys " +
    "user/gpg_keys user/applications/oauth2 user/actions/variables user/settings user/starred " +
    "user/following user/blocks users/tester/tokens";
  return {
    ...server,
    description: await (await fetch(`${server.url}/swagger.v1.json`)).text(),
    env: { GITEA_USERNAME: server.user, GITEA_PASSWORD: server.password },
    data: () => textsAt(`${server.url}/api/v1`, listings, { headers }),
  };
}

async function prefect() {
  const server = await startPrefect();
  const url = `${server.url}/api`;
  const kinds = "flows flow_runs task_runs deployments work_pools work_queues variables artifacts automations logs " +
    "saved_searches concurrency_limits v2/concurrency_limits block_types block_schemas block_documents";
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: "{}" };
  return {
    ...server,
    url,
    description: await (await fetch(`${url}/openapi.json`)).text(),
    data: () => textsAt(url, kinds.replace(/\S+/g, "$&/filter"), request),
  };
}

async function powerdns() {
  const server = await startPowerDns();
  const headers = { "x-api-key": server.key, accept: "application/json" };
  return {
    ...server,
    description: await (await fetch(`${server.url}/api/docs`, { headers })).text(),
    env: { POWER_API_KEY: server.key },
    data: () => textsAt(`${server.url}/api/v1/servers/localhost`, "zones tsigkeys autoprimaries config", { headers }),
  };
}

async function jupyter() {
  const server = await startJupyter();
  const headers = { authorization: `Bearer ${server.token}` };
  const namesIn = async (path) => {
    const body = await (await fetch(`${server.url}/api/${path}`, { headers })).json();
    return [path, (body.content ?? body).map(({ name }) => name).join()];
  };
  const paths = ["contents", "contents/ours", "sessions", "kernels", "terminals"];
  return {
    ...server,
    description: await (await fetch(`${server.url}/api/spec.yaml`, { headers })).text(),
    env: { JUPYTER_TOKEN: server.token },
    // The description names no security scheme.
    auth: "{ type: bearer, credentials: { token: { source: env, var: JUPYTER_TOKEN } } }",
    data: async () => Object.fromEntries(await Promise.all(paths.map(namesIn))),
  };
}

async function vault() {
  const server = await startVault();
  const url = `${server.url}/v1`;
  const headers = { "x-vault-token": server.token };
  const dataAt = async (path) => {
    const { data, errors } = await (await fetch(`${url}/${path}`, { headers })).json();
    return [path, JSON.stringify(data ?? errors)];
  };
  const lists = "sys/policies/acl sys/policies/password sys/quotas/rate-limit auth/token/roles auth/token/accessors " +
    "identity/entity/id identity/group/id identity/entity-alias/id identity/group-alias/id identity/oidc/key " +
    "identity/oidc/role identity/oidc/scope identity/oidc/client identity/oidc/provider identity/oidc/assignment " +
    "identity/mfa/method identity/mfa/login-enforcement secret/metadata cubbyhole";
  const settings = "sys/mounts sys/auth sys/audit sys/config/cors sys/config/auditing/request-headers secret/config";
  const paths = [...settings.split(" "), ...lists.split(" ").map((path) => `${path}?list=true`)];
  // The last of the development mounts comes a moment after the server is healthy.
  while (!(await dataAt("secret/config"))[1].includes("max_versions")) {
    await new Promise((done) => setTimeout(done, 100));
  }
  return {
    ...server,
    url,
    description: await (await fetch(`${url}/sys/internal/specs/openapi`, { headers })).text(),
    env: { VAULT_TOKEN: server.token },
    // The description names no security scheme.
    auth: "{ type: bearer, credentials: { token: { source: env, var: VAULT_TOKEN } } }",
    data: async () => Object.fromEntries(await Promise.all(paths.map(dataAt))),
  };
}

export const SUBJECTS = new Map(Object.entries({ gitea, prefect, powerdns, jupyter, vault }));
