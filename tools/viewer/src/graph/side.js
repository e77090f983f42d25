// The panel beside the graph: what is selected, or else the ops to look at first.
import { box, button, element, facts, hint } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { holdsEveryWord } from 'viewer/names.js';
import { figureLines, opFacts, opLinks } from 'viewer/ops/details.js';
import { table } from 'viewer/table.js';

/** @typedef {import('viewer/graph/tree.js').Box} Box */
/**
 * @typedef {object} SideContext
 * @property {import('viewer/graph/subject.js').Subject} subject
 * @property {import('viewer/graph/looks.js').Looks} looks
 * @property {Profile} profile
 * @property {(op: Op) => void} goTo
 */

const MOST_REWRITES = 200;

/** @param {string} title */
const heading = (title) => element('h3', {}, title);

/** @param {Op[]} ops @param {SideContext} context */
function opList(ops, { subject, looks, goTo }) {
  const rows = ops.map((op) => ({ op, value: looks.valueOf([op]) }));
  return table(
    rows.sort((a, b) => Math.abs(b.value ?? 0) - Math.abs(a.value ?? 0)),
    [
      {
        title: 'Op',
        value: ({ op }) =>
          (subject.graph.marks.get(op) === 'removed' ? (subject.graph.earlier.get(op) ?? op) : op).name,
        wide: true,
      },
      { title: 'Difference', value: ({ op }) => subject.graph.marks.get(op), className: () => 'muted' },
      { title: subject.metric?.title ?? '', value: (row) => row.value, format: (value) => looks.textOf(value) },
    ],
    { select: ({ op }) => goTo(op), page: 20 },
  ).root;
}

/** @param {string} search @param {SideContext} context */
export function summarySide(search, context) {
  const { graph, pass, isOverlay, metric } = context.subject;
  if (search) {
    const matches = holdsEveryWord(search);
    const found = graph.ops.filter((op) => matches([op.name, op.type, op.module, ...(op.sources ?? [])].join(' ')));
    return [heading(`${format.count(found.length)} found`), opList(found, context)];
  }
  const rewrites = pass?.changes ?? [];
  const ofPass = [
    pass &&
      !pass.ops &&
      hint('This is the final graph. Compile with --option debug.retainPassIr=true to see each pass’s.'),
    rewrites.length > 0 && heading(`${format.plural(rewrites.length, 'rewrite')} by ${pass?.name}`),
    ...rewrites.slice(0, MOST_REWRITES).map((line) => box('code rewrite', line)),
  ];
  if (isOverlay)
    return [
      heading(`${format.plural(graph.marks.size, 'op')} differ${graph.marks.size === 1 ? 's' : ''}`),
      opList([...graph.marks.keys()], context),
      ...ofPass,
    ];
  return pass ? ofPass : [heading(metric ? `Most ${metric.name}` : 'Ops'), opList(graph.ops, context)];
}

/** @param {Box} selected @param {SideContext} context @param {{ toggle: () => void, close: () => void }} actions */
export function selectionSide(selected, context, { toggle, close }) {
  const { subject, profile, looks } = context;
  const { graph, compilation, metrics } = subject;
  const { op } = selected;
  const closer = element('button', { className: 'close', onclick: close, ariaLabel: 'Close' }, '×');
  const title = element('header', {}, heading(op?.name ?? selected.label), closer);
  const opener = selected.children.length > 0 && button(selected.isOpen ? 'Fold' : 'Open', toggle);
  const value = looks.valueOf(selected.ops);
  const change = subject.earlierMetric && value !== undefined && `${subject.metric?.name}: ${looks.textOf(value)}`;
  if (!op) {
    const present = selected.ops.filter((each) => graph.marks.get(each) !== 'removed');
    const figures = present.length > 0 && figureLines(present, metrics);
    const tensor = compilation.tensors?.find(({ name }) => selected.id === `t:${name}`);
    const about = facts([
      ['Type', tensor && `${tensor.role}, ${tensor.dtype ?? ''}[${tensor.shape?.join(', ') ?? ''}]`],
      ['Fused into', selected.kind === 'source' && selected.path().findLast((each) => each.op)?.op?.name],
      ['Change', change],
      [format.labelled('Figures', profile), figures],
    ]);
    return [title, box('toolbar', opener), about, selected.ops.length > 0 && opList(selected.ops, context)];
  }
  const [mark, earlier] = [graph.marks.get(op), graph.earlier.get(op)];
  const was = mark === 'changed' && earlier && `${earlier.name}, ${earlier.type} ${earlier.dtype ?? ''}`;
  const links = mark === 'removed' || subject.pass?.ops ? [] : opLinks(op, compilation, profile, 'graph');
  const [producers, consumers] = [1, 0].map((end) =>
    graph.links.filter((ends) => ends[end] === op).map((ends) => ends[1 - end]),
  );
  return [
    title,
    box('toolbar', opener, ...links),
    facts([
      ['Difference', mark],
      ['Before', was],
      ['Change', change],
    ]),
    opFacts(op, compilation, metrics, profile),
    ...(producers.length ? [heading('Reads from'), opList([...new Set(producers)], context)] : []),
    ...(consumers.length ? [heading('Read by'), opList([...new Set(consumers)], context)] : []),
  ];
}
