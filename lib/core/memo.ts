/** Works a thing out once for each object that does not change. */

/** `make`, remembering its result for as long as the object lives. Callers share a result, and must not change it. */
export function oncePer<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => known.getOrInsertComputed(key, make);
}
