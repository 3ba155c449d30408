/** The folder of an npm package that only a benchmark or a test needs. Deno caches it, and the lock file stays clean. */
export async function npmFolder(nameAndVersion: string): Promise<string> {
  const args = ["info", "-q", "--json", "--no-lock", "--no-config", `npm:${nameAndVersion}`];
  const { success, stdout } = await new Deno.Command(Deno.execPath(), { args, stderr: "inherit" }).output();
  if (!success) throw new Error(`cannot install ${nameAndVersion}`);
  return JSON.parse(new TextDecoder().decode(stdout)).npmPackages[nameAndVersion].localPath;
}
