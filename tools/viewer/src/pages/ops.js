// The ops of a compiled graph.
import { ask, opSeconds } from 'viewer/api.js';
import { address, box, card, element, facts, fill } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { totalsOver } from 'viewer/nesting.js';
import { table, tableCard } from 'viewer/table.js';

/** @param {Op} op @param {Compilation} compilation @param {Profile} profile */
function details(op, compilation, profile) {
  const tensors = new Map(compilation.tensors?.map((tensor) => [tensor.name, tensor]));
  /** @param {string[]} names */
  const describe = (names = []) =>
    names
      .filter(Boolean)
      .map((name) => {
        const tensor = tensors.get(name);
        return tensor ? `${name}   ${tensor.dtype ?? ''}[${tensor.shape?.join(', ') ?? ''}]` : name;
      })
      .join('\n');
  const step = compilation.steps?.findLastIndex((each) => each.op === op.name && each.kind === 'compute') ?? -1;
  const link =
    profile.has.buffers &&
    step >= 0 &&
    element('a', { href: address('memory', profile, { step: String(step) }) }, 'What is live here');
  return card(
    op.name,
    [link],
    facts([
      ['Type', `${op.type} ${op.dtype ?? ''}`],
      ['Nested in', op.branch ? `${op.parent} (${op.branch})` : op.parent],
      ['Module', op.module],
      ['Source', op.location],
      ['Stands for', op.sources?.join(', ')],
      ['Inputs', describe(op.inputs)],
      ['Outputs', describe(op.outputs)],
      [
        'Parameters',
        Object.entries(op.parameters ?? {})
          .map(([key, value]) => `${key}=${value}`)
          .join('  '),
      ],
      [
        format.labelled('Cycles', profile),
        Object.entries(op.phases ?? {})
          .map(([phase, cycles]) => `${format.count(cycles)} ${phase}`)
          .join(', '),
      ],
      ['Tiles', format.tileRange(op.tiles)],
      ['Not counted', op.uncounted],
    ]),
  );
}

/** @typedef {{ name: string, ops: Op[] }} Group */

/** @param {Op[]} ops @param {(op: Op) => string} key @returns {Group[]} */
function groupBy(ops, key) {
  /** @type {Map<string, Group>} */
  const groups = new Map(ops.map((op) => [key(op), { name: key(op), ops: [] }]));
  for (const op of ops) groups.get(key(op))?.ops.push(op);
  return [...groups.values()];
}

/** @param {Op[]} ops @param {Map<string, number>} seconds @returns {import('viewer/table.js').Column<Group>[]} */
function costColumns(ops, seconds) {
  const totalOf = totalsOver(ops);
  /** A total is unknown if any part is. @param {(op: Op) => number | undefined} cost */
  const total = (cost) => (/** @type {Group} */ group) => totalOf(group.ops, cost);
  const [cycles, flops] = [total((op) => op.cycles), total((op) => op.flops)];
  const allCycles = totalOf(ops, (op) => op.cycles ?? 0);
  /** @param {number | undefined} a @param {number | undefined} b */
  const ratio = (a, b) => (a !== undefined && b ? a / b : undefined);
  return [
    {
      title: 'Time',
      value: total((op) => seconds.get(op.name)),
      format: (value) => format.time(value * 1e9),
      bar: true,
      sorted: true,
    },
    { title: 'Cycles', value: cycles, format: format.count, bar: true, sorted: true },
    { title: 'Share', value: (group) => ratio(cycles(group), allCycles), format: format.percent },
    {
      title: 'In exchange',
      value: (group) => ratio(total((op) => op.phases && (op.phases.exchange ?? 0))(group), cycles(group)),
      format: format.percent,
    },
    { title: 'Work', value: flops, format: format.flops, sorted: true },
    { title: 'Data', value: total((op) => op.bytes), format: format.bytes },
    { title: 'FLOP/cycle', value: (group) => ratio(flops(group), cycles(group)), format: format.number },
  ];
}

/** @type {Page} */
export const ops = {
  id: 'ops',
  title: 'Ops',
  suits: (profile) => profile.has.ops,
  async render({ profile, parameters }) {
    const report = await ask('report', profile);
    const compilation = report.compilation ?? {};
    const all = compilation.ops ?? [];
    const costs = costColumns(all, opSeconds(report));
    const panel = box('panel');
    const select = (/** @type {Group} */ group) => fill(panel, details(group.ops[0], compilation, profile));
    const rows = all.map((op, position) => ({ name: op.name, ops: [op], position }));
    const selected = rows.find((row) => row.name === parameters.get('op'));
    if (selected) select(selected);

    const each = () =>
      table(
        rows,
        [
          { title: '#', value: (row) => row.position, format: format.count },
          {
            title: 'Op',
            value: (row) => row.name,
            wide: true,
            tooltip: (row) => `${row.name} ${row.ops[0].module ?? ''}`,
          },
          { title: 'Type', value: (row) => row.ops[0].type },
          { title: 'Nested in', value: (row) => row.ops[0].parent },
          ...costs,
          { title: 'Tiles', value: (row) => row.ops[0].tiles?.count, format: format.count },
        ],
        { select, selected },
      );
    /** @param {string} title @param {(op: Op) => string} key */
    const grouped = (title, key) => () =>
      table(groupBy(all, key), [
        { title, value: (group) => group.name, wide: true },
        { title: 'Ops', value: (group) => group.ops.length, format: format.count },
        ...costs,
      ]);
    /** @type {Parameters<typeof tableCard>[1]} */
    const views = [
      ['Each op', each],
      ['By type', grouped('Type', (op) => op.type)],
    ];
    if (all.some((op) => op.module))
      views.push(['By module', grouped('Module', (op) => op.module?.split('.').slice(0, 2).join('.') ?? '(none)')]);
    return [tableCard(format.labelled('Ops', profile), views), panel];
  },
};
