/** Which resource's key each parameter of an operation takes. */
import { type Operation, pathNames } from "../openapi/mod.ts";
import { nounOf, pathShape } from "./entity.ts";
import type { Key, Resource } from "./infer.ts";
import { folded, wordsOf } from "./words.ts";

/** The key that a name such as `pet_id` stands for, when just one resource is called so. */
export function keyNamed(name: string, resources: readonly Resource[]): Key | undefined {
  if (wordsOf(name).length < 2) return undefined;
  const keys = resources.flatMap((resource) => resource.keys.length === 1 ? resource.keys : []);
  const spelled = (key: Key) => [key.name, `${nounOf(key.resource.paths[0])} ${wordsOf(key.name).at(-1)}`].map(folded);
  const matching = keys.filter((key) => spelled(key).includes(folded(name)));
  return matching.length === 1 ? matching[0] : undefined;
}

/** The keys for an operation's path parameters, by name: a path beneath a resource's own starts with its keys. */
export function pathKeys(operation: Operation, resources: readonly Resource[]): Map<string, Key> {
  const names = pathNames(operation.path);
  const wired = new Map<string, Key>();
  const path = `${pathShape(operation.path)}/`;
  for (const { keys, paths } of resources) {
    const prefix = paths.find((one) => path.startsWith(`${one}/`));
    const end = prefix === undefined ? 0 : prefix.split("{}").length - 1;
    if (end >= keys.length) keys.forEach((key, index) => wired.set(names[end - keys.length + index], key));
  }
  for (const name of names.filter((name) => !wired.has(name))) {
    const key = keyNamed(name, resources);
    if (key) wired.set(name, key);
  }
  return wired;
}
