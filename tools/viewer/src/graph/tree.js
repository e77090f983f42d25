// Folds a graph into boxes inside boxes: modules, loop bodies, branches and fusions. No box holds more than a few
// dozen others, so each is quick to lay out and to take in.
import { plural } from 'viewer/format.js';
import { groupBy } from 'viewer/group_by.js';

const MOST_IN_A_BOX = 48;
const RUN_LENGTH = 32;
const MOST_LOOSE_TENSORS = 4;
const MOST_SHOWN_AT_FIRST = 36;

export class Box {
  /**
   * @param {'op' | 'group' | 'source' | 'tensor'} kind A source is an op of the model that was fused into another.
   * @param {string} id The same in every graph that has this box. @param {string} label
   * @param {Box[]} children @param {Op} [op]
   */
  constructor(kind, id, label, children = [], op = undefined) {
    this.kind = kind;
    this.id = id;
    this.label = label;
    this.children = children;
    this.op = op;
    /** Its own op, or else the outermost ops in it. @type {Op[]} */
    this.ops = op ? [op] : children.flatMap((child) => child.ops);
    /** @type {Box | undefined} */
    this.parent = undefined;
    for (const child of children) child.parent = this;
    /** Between its children. @type {Map<Box, Set<Box>>} */
    this.links = new Map();
    this.isOpen = false;
    /** Within its parent, once laid out. */
    this.frame = { x: 0, y: 0, width: 0, height: 0 };
    /** The lines of its links, once laid out. @type {{ x: number, y: number }[][]} */
    this.lines = [];
  }

  /** This box and those around it, the outermost first. @returns {Box[]} */
  path() {
    return [...(this.parent?.path() ?? []), this];
  }

  /** This box and all in it. @returns {Box[]} */
  all() {
    return [this, ...this.children.flatMap((child) => child.all())];
  }
}

/** Cuts a long list into runs of neighbours, and those into longer runs. @param {Box[]} boxes @returns {Box[]} */
function inRuns(boxes) {
  if (boxes.length <= MOST_IN_A_BOX) return boxes;
  const length = Math.ceil(boxes.length / Math.ceil(boxes.length / RUN_LENGTH));
  const runs = Array.from({ length: Math.ceil(boxes.length / length) }, (_, index) => {
    const run = boxes.slice(index * length, (index + 1) * length);
    const [first, last] = [run[0].label.split(' … ')[0], run[run.length - 1].label.split(' … ').at(-1)];
    return new Box('group', `${run[0].id}+${run.length}`, `${first} … ${last}`, run);
  });
  return inRuns(runs);
}

/** An op with no module goes in the innermost one that holds the ops before and after it. @param {Op[]} ops */
function modulePaths(ops) {
  const own = ops.map((op) => (op.module ? op.module.split('.') : undefined));
  /** @type {string[][]} */
  const following = [];
  for (let index = ops.length - 1; index >= 0; index -= 1) following[index] = own[index] ?? following[index + 1] ?? [];
  /** @type {string[]} */
  let previous = [];
  return new Map(
    ops.map((op, index) => {
      previous = own[index] ?? previous;
      const differs = previous.findIndex((part, depth) => part !== following[index][depth]);
      return [op, differs < 0 ? previous : previous.slice(0, differs)];
    }),
  );
}

/** An exporter's name repeats the module's path, which the boxes around it already show. @param {Op} op */
const briefName = (op) =>
  op.module && op.name.startsWith('/') ? op.name.split('/').slice(-2).join('/').replace(/^\//, '') : op.name;

class Folding {
  /** @param {Op[]} ops */
  constructor(ops) {
    this.nested = groupBy(ops, (op) => op.parent ?? '');
    /** @type {Map<Op, Box>} */
    this.boxes = new Map();
  }

  /** @param {Op} op @returns {Box} */
  opBox(op) {
    const branches = groupBy(this.nested.get(op.name) ?? [], (each) => each.branch ?? '');
    let children = [...branches].flatMap(([branch, ops]) => {
      const inside = this.fold(ops, `${op.name}:${branch}:`);
      return branch ? [new Box('group', `b:${op.name}:${branch}`, branch, inside)] : inside;
    });
    if (children.length === 0 && op.sources && op.sources.length > 1)
      children = inRuns(op.sources.map((source) => new Box('source', `s:${op.name}:${source}`, source)));
    const box = new Box('op', `o:${op.name}`, briefName(op), children, op);
    this.boxes.set(op, box);
    return box;
  }

  /** @param {Op[]} ops @param {string} scope Tells apart the same module in two bodies. */
  fold(ops, scope) {
    return this.byModule(ops, modulePaths(ops), 0, scope);
  }

  /** @param {Op[]} ops @param {Map<Op, string[]>} paths @param {number} depth @param {string} scope @returns {Box[]} */
  byModule(ops, paths, depth, scope) {
    const groups = [...groupBy(ops, (op) => paths.get(op)?.[depth] ?? op)];
    if (groups.length === 1 && ops.length > 1) return this.byModule(ops, paths, depth + 1, scope);
    const boxes = groups.map(([, members]) => {
      if (members.length === 1) return this.opBox(members[0]);
      const path = paths.get(members[0]) ?? [];
      const isShared = (/** @type {string} */ part, /** @type {number} */ at) =>
        members.every((op) => paths.get(op)?.[at] === part);
      const differs = path.findIndex((part, at) => at > depth && !isShared(part, at));
      const module = differs < 0 ? path : path.slice(0, differs);
      // A number alone says little, so a layer has its list's name too.
      const label = module.slice(/^\d+$/.test(path[depth]) ? Math.max(depth - 1, 0) : depth).join('.');
      return new Box(
        'group',
        `m:${scope}${module.join('.')}`,
        label,
        this.byModule(members, paths, module.length, scope),
      );
    });
    return inRuns(boxes);
  }
}

/** A link is drawn between the two boxes that hold its ends and lie side by side. @param {Box} from @param {Box} to */
function connect(from, to) {
  const [out, into] = [from.path(), to.path()];
  const depth = out.findIndex((box, at) => box !== into[at]);
  if (depth < 1 || !into[depth]) return;
  const { links } = out[depth - 1];
  links.set(out[depth], (links.get(out[depth]) ?? new Set()).add(into[depth]));
}

/** @param {Compilation['tensors']} tensors @param {'input' | 'output'} role */
function tensorBoxes(tensors = [], role) {
  const named = tensors.filter((tensor) => tensor.role === role);
  const byName = new Map(named.map(({ name }) => [name, new Box('tensor', `t:${name}`, name)]));
  const loose = [...byName.values()];
  const shown =
    loose.length > MOST_LOOSE_TENSORS
      ? [new Box('group', `${role}s`, plural(loose.length, role), inRuns(loose))]
      : loose;
  return { byName, shown };
}

/** @param {import('viewer/graph/model.js').OpGraph} graph @param {Compilation['tensors']} tensors */
export function foldGraph({ ops, links }, tensors) {
  const folding = new Folding(ops);
  const [inputs, outputs] = [tensorBoxes(tensors, 'input'), tensorBoxes(tensors, 'output')];
  const root = new Box('group', '', '', [
    ...inputs.shown,
    ...folding.fold(folding.nested.get('') ?? [], ''),
    ...outputs.shown,
  ]);
  const { boxes } = folding;
  /** @param {Box | undefined} from @param {Box | undefined} to */
  const join = (from, to) => from && to && connect(from, to);
  for (const [from, to] of links) join(boxes.get(from), boxes.get(to));
  for (const [op, box] of boxes) {
    for (const name of op.inputs ?? []) join(inputs.byName.get(name), box);
    for (const name of op.outputs ?? []) join(box, outputs.byName.get(name));
  }
  root.isOpen = true;
  return { root, boxes };
}

/** The groups that start open: those that hold much of the model, while what shows stays few. @param {Box} root */
export function usuallyOpen(root) {
  /** @type {Set<Box>} */
  const open = new Set();
  for (let shown = root.children; ;) {
    const large = shown.filter((box) => box.kind === 'group' && 3 * box.ops.length > root.ops.length);
    shown = shown.flatMap((box) => (large.includes(box) ? box.children : [box]));
    if (large.length === 0 || shown.length > MOST_SHOWN_AT_FIRST) return open;
    for (const box of large) open.add(box);
  }
}
