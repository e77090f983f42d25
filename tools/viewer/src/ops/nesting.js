// Ops nest, and a parent's figures include those of its children.

/**
 * Gives a function that adds a cost up over some of `all`. It counts each piece of work once, and of an op's branches
 * only the dearest. The total is undefined if a figure is missing.
 * @param {Op[]} all
 */
export function totalsOver(all) {
  const byName = new Map(all.map((op) => [op.name, op]));
  const parentOf = (/** @type {Op} */ op) => byName.get(op.parent ?? '');

  /** @param {Op[]} ops @param {(op: Op) => number | undefined} cost @returns {number | undefined} */
  return (ops, cost) => {
    const chosen = new Set(ops);
    /** @type {Map<Op | undefined, Set<Op>>} The chosen ops and their ancestors, by parent. */
    const children = new Map();
    for (const op of ops) {
      for (let /** @type {Op | undefined} */ each = op; each; each = parentOf(each)) {
        children.set(parentOf(each), (children.get(parentOf(each)) ?? new Set()).add(each));
      }
    }
    /** @param {Op | undefined} parent @returns {number} NaN if a figure is missing. */
    const below = (parent) => {
      /** @type {Map<string, number>} */
      const branches = new Map();
      for (const op of children.get(parent) ?? []) {
        const figure = chosen.has(op) ? cost(op) : undefined;
        const nested = children.has(op) && !(chosen.has(op) && op.uncounted);
        branches.set(op.branch ?? '', (branches.get(op.branch ?? '') ?? 0) + (figure ?? (nested ? below(op) : NaN)));
      }
      const always = branches.get('') ?? 0;
      branches.delete('');
      return always + Math.max(0, ...branches.values());
    };
    const total = below(undefined);
    return Number.isNaN(total) ? undefined : total;
  };
}

/** The ops that hold no others. @param {Op[]} ops */
export function innermost(ops) {
  const parents = new Set(ops.map((op) => op.parent));
  return ops.filter((op) => !parents.has(op.name));
}
