/** `items` in their own order, except that each comes after all that it needs, whether or not that is among them. */
export function inDependencyOrder<T>(
  items: Iterable<T>,
  needsOf: (item: T) => Iterable<T>,
  onCycle?: (cycle: T[]) => void,
): T[] {
  const placed = new Set<T>();
  // An explicit stack, since a chain of steps can be longer than the call stack is deep.
  const stack: { item: T; needs: Iterator<T> }[] = [];
  const onStack = new Set<T>();

  function enter(item: T): void {
    if (onStack.has(item)) {
      const trail = [...onStack];
      onCycle?.([...trail.slice(trail.indexOf(item)), item]);
    } else if (!placed.has(item)) {
      onStack.add(item);
      stack.push({ item, needs: needsOf(item)[Symbol.iterator]() });
    }
  }

  for (const item of items) {
    enter(item);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const next = top.needs.next();
      if (next.done) {
        stack.pop();
        onStack.delete(top.item);
        placed.add(top.item);
      } else enter(next.value);
    }
  }
  return [...placed];
}
