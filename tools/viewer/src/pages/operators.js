// The operators and annotated ranges of a trace.
import { linkTo } from 'viewer/address.js';
import { ask } from 'viewer/api.js';
import { anchor, detailsPanel, facts, ifMissing } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { table, tableCard } from 'viewer/table.js';
import { workColumns } from 'viewer/work_columns.js';

const MOST_STACKS = 5;

/** Tells a row from the others of its view. @param {OperatorRow} row */
const variantOf = (row) => [row.label, row.shapes, row.stack].filter(Boolean).join(' ');

/** @param {OperatorRow} row @param {OperatorRow[]} stacks */
function operatorFacts(row, stacks) {
  const callers = row.stack ? [row] : stacks.filter((each) => each.name === row.name && each.stack);
  /** @type {[string, string][]} */
  const traces = callers
    .toSorted((a, b) => b.host - a.host)
    .slice(0, MOST_STACKS)
    .map((each) => [`${format.plural(each.calls, 'call')} from`, each.stack.replaceAll(';', '\n')]);
  const mean = `${format.time(row.host / row.calls)} on the host`;
  return facts([['Node', row.label], ['Shapes', row.shapes], ['Mean call', mean], ...traces]);
}

/**
 * Each operator's share of operators.time, in work and in waiting, as Overview and the command have them.
 * @param {Answers['operators']['parts']} parts
 */
function hostShares(parts) {
  const total = format.sum(parts, (part) => part.value) || 1;
  /** @type {Map<string, number>} */
  const shares = new Map();
  for (const { name, kind, value } of parts) {
    // The parts of a runtime's trace are its nodes, and their kind is the operator.
    const operator = kind === 'operator' || kind === 'waiting' ? name : kind;
    shares.set(operator, (shares.get(operator) ?? 0) + value / total);
  }
  return shares;
}

/** @type {Page} */
export const operators = {
  id: 'operators',
  title: 'Operators',
  suits: (profile) => profile.has.operators || profile.has.ranges,
  async render({ profile, address }) {
    const data = await ask('operators', profile);
    const onDevice = [...data.name, ...data.ranges].some((row) => row.device > 0);
    const shares = hostShares(data.parts);
    const panel = detailsPanel(() => address.push({ operator: undefined, variant: undefined }));
    /** @param {OperatorRow} row */
    function showDetails(row) {
      const launches = profile.has.kernels && row.selfDevice > 0 && !data.ranges.includes(row);
      const links = [
        launches && anchor('Its kernels', linkTo('kernels', profile, { search: row.name })),
        anchor('On the timeline', linkTo('timeline', profile, { only: row.label || row.name })),
      ];
      panel.show(row.name, links, operatorFacts(row, data.stack));
    }
    const selectedIn = (/** @type {OperatorRow[]} */ rows) =>
      rows.find((row) => row.name === address.get('operator') && variantOf(row) === address.get('variant'));
    const first = selectedIn([...data.name, ...data.shapes, ...data.stack, ...data.ranges]);
    if (first) showDetails(first);

    /** @param {OperatorRow[]} rows */
    const view = (rows) => () => {
      const shareOf = (/** @type {string} */ name) => (rows === data.name ? shares.get(name) : undefined);
      return table(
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
            format: format.time,
            bar: true,
            sorted: true,
          },
          { title: 'Device total', value: (row) => (onDevice ? row.device : undefined), format: format.time },
          { title: 'Host self', value: (row) => row.selfHost, format: format.time, bar: !onDevice, sorted: true },
          { title: 'Host total', value: (row) => row.host, format: format.time },
          { title: 'Host share', value: (row) => shareOf(row.name), format: format.percent },
          { title: 'Waiting share', value: (row) => shareOf(`${row.name} (waiting)`), format: format.percent },
          ...workColumns((/** @type {OperatorRow} */ row) => row.device || row.host),
        ],
        {
          selected: selectedIn(rows),
          reveal: true,
          select(row) {
            address.push({ operator: row.name, variant: variantOf(row) });
            showDetails(row);
          },
        },
      );
    };
    /** @type {import('viewer/table.js').TableView[]} */
    const views = data.name.length ? [['By name', view(data.name)]] : [];
    if (data.shapes.some(variantOf)) views.push(['By shapes', view(data.shapes)]);
    if (data.stack.some(variantOf)) views.push(['By call stack', view(data.stack)]);
    if (data.ranges.length) views.push(['Ranges', view(data.ranges)]);
    return [
      ifMissing('operator', address.get('operator'), first),
      tableCard(format.labelled(data.name.length ? 'Operators' : 'Ranges', profile), views, address),
      panel.root,
    ];
  },
};
