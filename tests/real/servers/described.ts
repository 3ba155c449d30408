// Real servers that publish their own description. Each gives `{url, description, env, data()}`, where `data` reads
// the listings that would show anything left behind or changed.
import { startGitea } from "./gitea.ts";
import { startPrefect } from "./prefect.ts";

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
    "user/gpg_keys user/hooks user/applications/oauth2 user/actions/variables user/settings user/starred " +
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

export const SUBJECTS = new Map(Object.entries({ gitea, prefect }));
