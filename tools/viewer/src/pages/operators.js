// The operators and annotated ranges of a trace.
import { ask } from 'viewer/api.js';
import { address, box, card, element, facts, fill } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { table, tableCard } from 'viewer/table.js';
import { workColumns } from 'viewer/work_columns.js';

/** @param {OperatorRow} row @param {OperatorRow[]} stacks @param {Profile} profile */
function details(row, stacks, profile) {
  const callers = row.stack ? [row] : stacks.filter((each) => each.name === row.name && each.stack);
  const links = [
    profile.has.kernels &&
      row.selfDevice > 0 &&
      element('a', { href: address('kernels', profile, { search: row.name }) }, 'Its kernels'),
    element('a', { href: address('timeline', profile, { search: row.name }) }, 'On the timeline'),
  ];
  /** @type {[string, string][]} */
  const traces = callers
    .toSorted((a, b) => b.host - a.host)
    .slice(0, 5)
    .map((each) => [`${format.count(each.calls)} calls from`, each.stack.replaceAll(';', '\n')]);
  const mean = format.timeIn(profile)(row.host / row.calls);
  return card(
    row.name,
    links,
    facts([['Node', row.label], ['Shapes', row.shapes], ['Mean call', `${mean} on the host`], ...traces]),
  );
}

/** @type {Page} */
export const operators = {
  id: 'operators',
  title: 'Operators',
  suits: (profile) => profile.has.operators && !profile.has.ops,
  async render({ profile, parameters }) {
    const data = await ask('operators', profile);
    const panel = box('panel');
    const onDevice = data.name.some((row) => row.device > 0);
    const time = format.timeIn(profile);
    /** @param {OperatorRow[]} rows */
    const view = (rows) => () =>
      table(
        rows,
        [
          { title: 'Name', value: (row) => row.name, wide: true },
          { title: 'Node', value: (row) => row.label },
          { title: 'Shapes', value: (row) => row.shapes },
          {
            title: 'Called from',
            value: (row) => row.stack.split(';').find((frame) => !frame.startsWith('<')),
            tooltip: (row) => row.stack.replaceAll(';', '\n'),
          },
          { title: 'Calls', value: (row) => row.calls, format: format.count },
          {
            title: 'Device self',
            value: (row) => (onDevice ? row.selfDevice : undefined),
            format: time,
            bar: true,
            sorted: true,
          },
          { title: 'Device total', value: (row) => (onDevice ? row.device : undefined), format: time },
          { title: 'Host self', value: (row) => row.selfHost, format: time, bar: true, sorted: true },
          { title: 'Host total', value: (row) => row.host, format: time },
          ...workColumns((/** @type {OperatorRow} */ row) => row.device || row.host),
        ],
        { select: (row) => fill(panel, details(row, data.stack, profile)) },
      );
    /** @type {Parameters<typeof tableCard>[1]} */
    const views = [['By name', view(data.name)]];
    if (data.shapes.some((row) => row.shapes || row.label)) views.push(['By shapes', view(data.shapes)]);
    if (data.stack.some((row) => row.stack)) views.push(['By call stack', view(data.stack)]);
    if (data.ranges.length) views.push(['Ranges', view(data.ranges)]);
    return [tableCard(format.labelled('Operators', profile), views, parameters.get('search') ?? ''), panel];
  },
};
