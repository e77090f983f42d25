// The ops that the graph shows, the tensors that join them, and how they differ from those of another graph.

/** @typedef {'added' | 'removed' | 'changed'} Mark */
/**
 * @typedef {object} OpGraph
 * @property {Op[]} ops In the order in which they run.
 * @property {[from: Op, to: Op][]} links
 * @property {Map<Op, Op>} earlier In an overlay, what each op was in the other graph.
 * @property {Map<Op, Mark>} marks
 */

/** @param {Op[]} ops @returns {OpGraph} */
export function graphOf(ops) {
  /** @type {Map<string, Op>} */
  const producers = new Map();
  /** @type {[Op, Op][]} */
  const links = [];
  for (const op of ops) {
    for (const input of new Set(op.inputs)) {
      const producer = producers.get(input);
      if (input && producer) links.push([producer, op]);
    }
    for (const output of op.outputs ?? []) producers.set(output, op);
  }
  return { ops, links, earlier: new Map(), marks: new Map() };
}

/** @param {Op} before @param {Op} after */
const differInKind = (before, after) =>
  before.type !== after.type ||
  (before.dtype ?? '') !== (after.dtype ?? '') ||
  (before.device ?? '') !== (after.device ?? '') ||
  (before.sources?.length || 1) !== (after.sources?.length || 1);

/**
 * The later graph with the earlier one's lost ops put back where they were, and every difference marked.
 * @param {OpGraph} before @param {OpGraph} after
 * @param {Comparison['unlikeOps']} unlike The ops that are not just those of one name in both.
 * @param {(before: Op, after: Op) => boolean} differInFigures
 * @returns {OpGraph}
 */
export function overlay(before, after, unlike, differInFigures) {
  const newNames = new Map(unlike.map((names) => [names.before, names.after]));
  const byName = new Map(after.ops.map((op) => [op.name, op]));
  /** @type {Map<string, Op>} What stands for each earlier op, by its name. */
  const successors = new Map();
  /** @type {Map<Op | undefined, Op[]>} The lost ops, by the surviving op that they followed. */
  const lost = new Map();
  /** @type {OpGraph} */
  const both = { ops: [], links: [...after.links], earlier: new Map(), marks: new Map() };
  /** @type {Op | undefined} */
  let survivor;
  for (const op of before.ops) {
    const same = byName.get(newNames.get(op.name) ?? op.name);
    const successor = same ?? { ...op, name: `${op.name} (removed)`, parent: successors.get(op.parent ?? '')?.name };
    successors.set(op.name, successor);
    both.earlier.set(successor, op);
    if (same) {
      survivor = same;
      if (differInKind(op, same) || differInFigures(op, same)) both.marks.set(same, 'changed');
    } else {
      both.marks.set(successor, 'removed');
      lost.set(survivor, lost.get(survivor) ?? []);
      lost.get(survivor)?.push(successor);
    }
  }
  for (const op of after.ops) if (!both.earlier.has(op)) both.marks.set(op, 'added');
  both.ops = [...(lost.get(undefined) ?? []), ...after.ops.flatMap((op) => [op, ...(lost.get(op) ?? [])])];
  for (const ends of before.links) {
    const [from, to] = ends.map((op) => successors.get(op.name));
    if (from && to && [from, to].some((op) => both.marks.get(op) === 'removed')) both.links.push([from, to]);
  }
  return both;
}
