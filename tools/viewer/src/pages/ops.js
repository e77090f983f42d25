// The ops of a compiled graph.
import { go } from 'viewer/address.js';
import { anchor, detailsPanel, ifMissing, menu } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { groupBy } from 'viewer/group_by.js';
import { opFacts, opLinks } from 'viewer/ops/details.js';
import { layersOf } from 'viewer/ops/layers.js';
import { loadOps } from 'viewer/ops/metrics.js';
import { table, tableCard } from 'viewer/table.js';

/** @typedef {import('viewer/ops/metrics.js').OpMetric} OpMetric */
/** @typedef {{ name: string, ops: Op[] }} Group */

const NO_MODULE = '(no module)';

/**
 * @param {OpMetric[]} metrics @param {OpMetric | undefined} chosen
 * @returns {import('viewer/table.js').Column<Group>[]}
 */
function metricColumns(metrics, chosen) {
  if (!chosen) return [];
  /** @param {OpMetric} metric */
  const column = (metric) => ({
    title: metric.title,
    value: (/** @type {Group} */ row) => metric.of(row.ops),
    format: metric.format,
  });
  const [cycles, exchange] = ['cycles.total', 'cycles.exchange'].map((name) =>
    metrics.find((each) => each.name === name),
  );
  /** @param {Group} row */
  function inExchange({ ops }) {
    const [part, whole] = [exchange?.of(ops), cycles?.of(ops)];
    return part !== undefined && whole ? part / whole : undefined;
  }
  return [
    { ...column(chosen), bar: true, sorted: true },
    { title: 'Share', value: (row) => chosen.share(chosen.of(row.ops)), format: format.percent },
    ...metrics.filter((metric) => metric.isLeading && metric !== chosen).map(column),
    { title: 'In exchange', value: inExchange, format: format.percent },
  ];
}

/** @type {Page} */
export const ops = {
  id: 'ops',
  title: 'Ops',
  suits: (profile) => profile.has.ops,
  async render({ profile, address }) {
    const { compilation, ops: all, metrics } = await loadOps(profile);
    const chosen = metrics.find((metric) => metric.name === address.get('metric')) ?? metrics[0];
    const costs = metricColumns(metrics, chosen);
    const layerOf = layersOf(all);
    /** @type {Record<string, (op: Op) => string>} */
    const groupings = { Type: (op) => op.type, Module: (op) => layerOf(op) || NO_MODULE };
    const filter = Object.keys(groupings).find((title) => address.get(title.toLowerCase()));
    const kept = filter ? address.get(filter.toLowerCase()) : '';
    const rows = all
      .map((op, position) => ({ name: op.name, ops: [op], position }))
      .filter((row) => !filter || groupings[filter](row.ops[0]) === kept);

    const panel = detailsPanel(() => address.push({ op: undefined }));
    const showDetails = (/** @type {Op} */ op) =>
      panel.show(op.name, opLinks(op, compilation, profile, 'ops'), opFacts(op, compilation, metrics, profile));
    // A link may name an op of the model, which a compiled op stands for.
    const selected = () =>
      rows.find((row) => row.name === address.get('op')) ??
      rows.find((row) => row.ops[0].sources?.includes(address.get('op')));
    const first = selected();
    if (first) showDetails(first.ops[0]);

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
          { title: 'Computes in', value: (row) => row.ops[0].dtype, className: () => 'muted' },
          {
            title: 'Runs on',
            value: (row) => row.ops[0].device,
            className: (row) => (row.ops[0].fallback ? 'worse' : ''),
          },
          { title: 'Nested in', value: (row) => row.ops[0].parent },
          ...costs,
          { title: 'Tiles', value: (row) => row.ops[0].tiles?.count, format: format.count },
        ],
        {
          selected: selected(),
          reveal: true,
          select({ ops: [op] }) {
            address.push({ op: op.name });
            showDetails(op);
          },
        },
      );
    /** @param {string} title @returns {import('viewer/table.js').TableView} */
    const grouped = (title) => [
      `By ${title.toLowerCase()}`,
      () =>
        table(
          [
            ...groupBy(
              rows.map((row) => row.ops[0]),
              groupings[title],
            ),
          ].map(([name, members]) => ({ name, ops: members })),
          [
            { title, value: (group) => group.name, wide: true },
            { title: 'Ops', value: (group) => group.ops.length, format: format.count },
            ...costs,
          ],
          {
            href: ({ name }) =>
              address.with({ view: '', search: '', type: '', module: '', [title.toLowerCase()]: name }),
          },
        ),
    ];
    /** @type {import('viewer/table.js').TableView[]} */
    const views = [['Each op', each], grouped('Type')];
    if (all.some((op) => op.module)) views.push(grouped('Module'));
    const names = metrics.map((metric) => metric.name);
    const controls = [
      filter && anchor('All ops', address.with({ type: '', module: '' })),
      names.length > 1 &&
        menu('Metric', names, metrics.indexOf(chosen), (index) => go(address.with({ metric: names[index], sort: '' }))),
    ];
    return [
      ifMissing('op', address.get('op'), first),
      ifMissing('metric', address.get('metric'), chosen?.name === address.get('metric')),
      tableCard(format.labelled(filter ? `Ops of ${kept}` : 'Ops', profile), views, address, controls),
      panel.root,
    ];
  },
};
