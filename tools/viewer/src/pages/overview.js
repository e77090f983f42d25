import { ask } from 'viewer/api.js';
import { stackedBars } from 'viewer/charts.js';
import { address, box, card, figures, fill, notice, segments } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { table, tableCard } from 'viewer/table.js';
import { colour } from 'viewer/theme.js';

const HEADLINES = Object.entries({
  'cycles.total': 'Cycles per inference',
  'time.total': 'Time per inference',
  'memory.max_tile': 'Fullest tile',
  'kernels.time': 'Kernel time',
  'kernels.tensor_cores': 'On tensor cores',
  'communication.overlap': 'Communication overlapped',
  'memory.peak': 'Peak memory',
  'flops.total': 'Work',
  'operators.time': 'Host time in operators',
  'operators.flops': 'Matrix work',
  'tiles.balance': 'Tile balance',
  'ops.count': 'Ops',
  'operators.count': 'Operators',
});
const BREAKDOWNS = [
  ['cycles.total', 'Most cycles', 'ops'],
  ['memory.max_tile', 'On the fullest tile', 'memory'],
  ['kernels.time', 'Longest kernels', 'kernels'],
  ['operators.time', 'Most host time', 'operators'],
  ['time.total', 'Most time', 'ops'],
  ['flops.total', 'Most work', 'ops'],
];
const PHASES = /** @type {const} */ (['compute', 'exchange', 'sync', 'host']);

/** @param {Map<string, Metric>} metrics @param {Profile} profile @param {Compilation} [compilation] */
function headlines(metrics, profile, compilation) {
  const capacity = compilation?.target?.bytesPerTile;
  /** @type {[string, string, string][]} */
  const items = HEADLINES.flatMap(([name, label]) => {
    const metric = metrics.get(name);
    if (!metric) return [];
    if (name === 'memory.max_tile' && capacity) {
      return [[label, metric.text, `${format.percent(metric.value / capacity)} of ${format.bytes(capacity)}`]];
    }
    if (name === 'time.total' && profile.has.trace)
      return [['Median step', metric.text, `of ${metrics.get('steps.count')?.text} recorded`]];
    return [[label, metric.text.replace(' cycles', ''), metric.place || name]];
  });
  return figures(items.slice(0, 6));
}

/** @param {Overview} overview @param {Profile} profile */
function stepChart({ stages, steps }, profile) {
  const body = box('');
  const sides = /** @type {const} */ (['host', 'device']);
  const choice = segments(profile.has.kernels ? ['Host', 'Device'] : ['Host'], (side) => {
    const series = stages.map((label, stage) => ({
      label,
      data: steps.map((step) => step[sides[side]][stage]),
      colour: label === 'Other' ? colour('faint') : undefined,
    }));
    const horizontal = steps.length <= 10;
    const names = steps.map((step) => (steps.length > 1 || step.number ? `Step ${step.number}` : 'All'));
    fill(
      body,
      stackedBars('Time by stage', names, series, format.time, {
        horizontal,
        height: horizontal ? 90 + 30 * steps.length : 260,
      }),
    );
  });
  return card('Time by step and stage', [choice], body);
}

/** @param {Op[]} ops @param {Profile} profile */
function cycleChart(ops, profile) {
  const series = ops.some((op) => op.phases)
    ? PHASES.map((label) => ({ label, data: ops.map((op) => op.phases?.[label] ?? 0) }))
    : [{ label: 'cycles', data: ops.map((op) => op.cycles ?? 0) }];
  const select = (/** @type {number} */ index) =>
    void (location.hash = address('ops', profile, { op: ops[index].name }));
  const bars = stackedBars(
    'Cycles by op',
    ops.map((op) => op.name),
    series,
    format.compact,
    { select, height: 240 },
  );
  return card(format.labelled('Cycles by op, in the order in which they run', profile), [], bars);
}

/** @param {Metric} metric @param {string} title @param {string} page @param {Profile} profile */
function breakdown(metric, title, page, profile) {
  const { root } = table(
    metric.parts.filter((part) => part.value > 0).slice(0, 8),
    [
      { title: 'Name', value: (part) => part.name, wide: true },
      { title: 'Kind', value: (part) => (['kernel', 'operator'].includes(part.kind) ? '' : part.kind) },
      { title: metric.name, value: (part) => part.value, format: (_, part) => part.text, bar: true },
      { title: 'Share', value: (part) => part.value / metric.value, format: format.percent },
    ],
    {
      select: ({ name }) => {
        location.hash = address(page, profile, page === 'ops' ? { op: name } : { search: name.replace(/ in .*/, '') });
      },
    },
  );
  return card(format.labelled(title, profile), [], root);
}

/** @type {Page} */
export const overview = {
  id: 'overview',
  title: 'Overview',
  suits: () => true,
  async render({ profile }) {
    const [data, { compilation }] = await Promise.all([ask('overview', profile), ask('report', profile)]);
    const metrics = new Map(data.metrics.map((metric) => [metric.name, metric]));
    const breakdowns = BREAKDOWNS.flatMap(([name, title, page]) => {
      const metric = metrics.get(name);
      const repeats = name === 'time.total' && (profile.has.trace || metrics.has('cycles.total'));
      return metric?.parts.length && metric.value > 0 && !repeats ? [breakdown(metric, title, page, profile)] : [];
    });
    const ops = (compilation?.ops ?? []).filter((op) => !op.parent);
    const hasStages = profile.has.trace && data.steps.some((step) => step.host.slice(0, -1).some(Boolean));
    const list = () =>
      table(data.metrics, [
        { title: 'Metric', value: (metric) => metric.name, className: () => 'code' },
        { title: 'Value', value: (metric) => metric.value, format: (_, metric) => metric.text },
        { title: 'Meaning', value: (metric) => metric.description, wide: true },
      ]);
    return [
      compilation?.fits === false ? notice('The model does not fit. The Memory page shows where.', 'error') : null,
      headlines(metrics, profile, compilation),
      ...data.warnings.slice(0, 20).map((warning) => notice(warning)),
      hasStages ? stepChart(data, profile) : null,
      ops.some((op) => op.cycles) ? cycleChart(ops, profile) : null,
      breakdowns.length ? box('columns', ...breakdowns.slice(0, 2)) : null,
      tableCard(format.labelled(profile.hardware ? `Metrics on ${profile.hardware}` : 'Metrics', profile), [
        ['All', list],
      ]),
    ];
  },
};
