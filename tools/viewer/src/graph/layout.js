// Places the boxes with dagre. Each open box is laid out by itself, and then takes its place as one node of its parent.

/** @typedef {import('viewer/graph/tree.js').Box} Box */
/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ width: number, height: number, centres: Point[], lines: Point[][] }} Placement */

export const CLOSED = { width: 220, height: 36 };
const SMALL = { width: 190, height: 22 };
export const HEADING = 36;
const PADDING = 12;
// Dagre's time grows with the length of the links, so it routes only the shortest few into each box.
const MOST_ROUTED_INPUTS = 3;
const WORK_BETWEEN_PAUSES = 25; // Milliseconds.

/** Repeated layers have the same shape, and are laid out once. @type {Map<string, Placement>} */
const placements = new Map();

/** @param {{ width: number, height: number }[]} sizes @param {[number, number][]} links @returns {Placement} */
function place(sizes, links) {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ ranksep: 20, nodesep: 16, edgesep: 8 });
  sizes.forEach(({ width, height }, index) => graph.setNode(String(index), { width, height }));
  // Boxes that nothing joins are stacked, where dagre would put them in one long row.
  /** @type {[number, number][]} */
  const stacked = links.length ? [] : sizes.slice(1).map((_, index) => [index, index + 1]);
  if (stacked.length) graph.graph().ranksep = 4;
  for (const [from, to] of [...links, ...stacked]) graph.setEdge(String(from), String(to), {});
  dagre.layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    centres: sizes.map((_, index) => graph.node(String(index))),
    lines: links.map(([from, to]) => graph.edge(String(from), String(to)).points),
  };
}

/** By the positions of its children. @param {Box} box */
function linksToRoute(box) {
  const positions = new Map(box.children.map((child, index) => [child, index]));
  /** @type {[number, number][]} */
  const all = [...box.links].flatMap(([from, targets]) =>
    [...targets].map((to) => /** @type {[number, number]} */ ([positions.get(from), positions.get(to)])),
  );
  if (all.length <= 2 * box.children.length) return { routed: all, straight: [] };
  all.sort((a, b) => Math.abs(a[1] - a[0]) - Math.abs(b[1] - b[0]));
  const inputs = box.children.map(() => 0);
  const isRouted = all.map(([, to]) => (inputs[to] += 1) <= MOST_ROUTED_INPUTS);
  return { routed: all.filter((_, index) => isRouted[index]), straight: all.filter((_, index) => !isRouted[index]) };
}

/** Its children have their sizes. @param {Box} box */
function arrangeChildren(box) {
  const { routed, straight } = linksToRoute(box);
  const sizes = box.children.map(({ frame }) => ({ width: frame.width, height: frame.height }));
  const key = JSON.stringify([sizes, routed]);
  const placement = placements.get(key) ?? place(sizes, routed);
  placements.set(key, placement);

  const width = Math.max(placement.width + 2 * PADDING, CLOSED.width);
  const [left, top] = [(width - placement.width) / 2, (box.parent ? HEADING : 0) + PADDING / 2];
  Object.assign(box.frame, { width, height: top + placement.height + PADDING });
  box.children.forEach(({ frame }, index) => {
    frame.x = left + placement.centres[index].x - frame.width / 2;
    frame.y = top + placement.centres[index].y - frame.height / 2;
  });
  box.lines = placement.lines.map((line) => line.map(({ x, y }) => ({ x: x + left, y: y + top })));
  for (const ends of straight) {
    const [from, to] = ends.map((index) => box.children[index].frame);
    box.lines.push([
      { x: from.x + from.width / 2, y: from.y + from.height },
      { x: to.x + to.width / 2, y: to.y },
    ]);
  }
}

/**
 * Lets the page draw and answer while it works. Returns false if it was told to stop.
 * @param {Box} root @param {() => boolean} isWanted
 */
export async function layOut(root, isWanted) {
  let pausedAt = performance.now();
  /** @param {Box} box @returns {Box[]} */
  const innermostFirst = (box) => [...(box.isOpen ? box.children.flatMap(innermostFirst) : []), box];
  for (const box of innermostFirst(root)) {
    if (box.isOpen) arrangeChildren(box);
    else Object.assign(box.frame, box.kind === 'source' || box.kind === 'tensor' ? SMALL : CLOSED);
    if (performance.now() - pausedAt < WORK_BETWEEN_PAUSES) continue;
    await new Promise((resume) => setTimeout(resume));
    if (!isWanted()) return false;
    pausedAt = performance.now();
  }
  return true;
}

/** Its frame in the coordinates of the whole graph. @param {Box} box */
export function wholeFrame(box) {
  const frame = { ...box.frame, x: 0, y: 0 };
  for (const each of box.path()) [frame.x, frame.y] = [frame.x + each.frame.x, frame.y + each.frame.y];
  return frame;
}
