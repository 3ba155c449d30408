/** `items` in their own order, except that each comes after all that it needs, whether or not that is among them. */
export function inDependencyOrder<T>(
  items: Iterable<T>,
  needsOf: (item: T) => Iterable<T>,
  onCycle?: (cycle: T[]) => void,
): T[] {
  const placed = new Set<T>();
  // An explicit stack, since a chain of steps can be longer than the call stack is deep.
  const open = new Set<T>();
  const stack: [T, Iterator<T>][] = [];
  const enter = (item: T) => {
    if (open.has(item)) return onCycle?.([...[...open].slice([...open].indexOf(item)), item]);
    if (placed.has(item)) return;
    open.add(item);
    stack.push([item, needsOf(item)[Symbol.iterator]()]);
  };
  for (const item of items) {
    for (enter(item); stack.length > 0;) {
      const [top, needs] = stack.at(-1)!;
      const next = needs.next();
      if (!next.done) enter(next.value);
      else {
        stack.pop();
        open.delete(top);
        placed.add(top);
      }
    }
  }
  return [...placed];
}
