import { go, linkTo } from 'viewer/address.js';
import { ask } from 'viewer/api.js';
import { stackedBars } from 'viewer/charts.js';
import { anchor, box, card, figures, fill, hint, menu, notice, segments } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { partLink } from 'viewer/part_links.js';
import { table, tableCard } from 'viewer/table.js';
import { colour } from 'viewer/theme.js';

const MOST_HEADLINES = 6;
const MOST_WARNINGS = 20;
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
  'kernels.count': 'Kernels',
  'memory.transient': 'Temporaries',
  'memory.weights': 'Weights',
  'model.macs': 'MACs',
});
const BREAKDOWNS = [
  'cycles.total',
  'memory.max_tile',
  'kernels.time',
  'operators.time',
  'time.total',
  'flops.total',
  'memory.peak',
];
const PHASES = /** @type {const} */ (['compute', 'exchange', 'sync', 'host']);

/** @param {Map<string, Metric>} metrics @param {Profile} profile @param {Compilation} [compilation] */
function headlines(metrics, profile, compilation) {
  const capacity = compilation?.target?.bytesPerTile;
  /** @type {[string, string, string][]} */
  const items = HEADLINES.flatMap(([name, label]) => {
    const metric = metrics.get(name);
    if (!metric || (metric.value === 0 && name.endsWith('.count'))) return [];
    if (name === 'memory.max_tile' && capacity) {
      return [[label, metric.text, `${format.percent(metric.value / capacity)} of ${format.bytes(capacity)}`]];
    }
    if (name === 'time.total' && profile.has.trace)
      return [['Median step', metric.text, `of ${metrics.get('steps.count')?.text} recorded`]];
    return [[label, metric.text.replace(' cycles', ''), metric.place || name]];
  });
  /** @type {[string, string, string][]} */
  const declared = [...metrics.values()]
    .filter((each) => each.isDeclared)
    .map((each) => [each.name, each.text, each.description]);
  return figures([...items.slice(0, Math.max(MOST_HEADLINES - declared.length, 2)), ...declared]);
}

/** @param {Overview} overview @param {PageContext} context */
function stepChart({ stages, steps }, { profile, address }) {
  const body = box('');
  const sides = /** @type {const} */ (['host', 'device']);
  const choice = segments(profile.has.kernels ? ['Host', 'Device'] : ['Host'], address, 'side', (side) => {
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
  const select = (/** @type {number} */ index) => go(linkTo('ops', profile, { op: ops[index].name }));
  const bars = stackedBars(
    'Cycles by op',
    ops.map((op) => op.name),
    series,
    format.compact,
    { select, height: 200, title: 'Ops', hidesNames: ops.length > 12 },
  );
  return card(format.labelled('Cycles by op, in the order in which they run', profile), [], bars);
}

/** @param {Metric} metric @param {Set<string | undefined>} parents Ops that hold others. @param {Profile} profile */
function partsTable(metric, parents, profile) {
  const isOwnPart = (/** @type {MetricPart} */ part) => part.name === part.op && parents.has(part.op);
  const isPlain = (/** @type {MetricPart} */ part) => ['kernel', 'operator', 'waiting'].includes(part.kind);
  return table(
    metric.parts.filter((part) => part.value > 0).slice(0, 8),
    [
      {
        title: 'Name',
        value: (part) => (isOwnPart(part) ? `${part.name}, without the ops in it` : part.name),
        wide: true,
      },
      { title: 'Kind', value: (part) => (isPlain(part) ? '' : part.kind) },
      { title: 'Note', value: (part) => (part.kind ? '' : part.note), isProse: true },
      { title: 'Value', value: (part) => part.value, format: (_, part) => part.text, bar: true },
      {
        title: 'Share',
        value: (part) => (metric.hasShares ? part.value / metric.value : undefined),
        format: format.percent,
      },
    ],
    { href: (part) => partLink(profile, part) },
  ).root;
}

/**
 * Two cards, each with the largest parts of a metric that can be chosen.
 * @param {Metric[]} all @param {Op[]} ops @param {PageContext} context
 */
function breakdowns(all, ops, { profile, address }) {
  const repeatsAnother = (/** @type {Metric} */ { name }) =>
    name === 'time.total' && (profile.has.trace || all.some((metric) => metric.name === 'cycles.total'));
  const place = (/** @type {Metric} */ metric) =>
    BREAKDOWNS.includes(metric.name) && !repeatsAnother(metric)
      ? BREAKDOWNS.indexOf(metric.name)
      : BREAKDOWNS.length + Number(!metric.isDeclared);
  // A count of ops has a part of one for each, which says nothing.
  const metrics = all
    .filter((metric) => metric.parts.some((part) => part.value > 0 && (metric.isDeclared || part.value !== 1)))
    .sort((a, b) => place(a) - place(b));
  const names = metrics.map((metric) => metric.name);
  const parents = new Set(ops.map((op) => op.parent));
  const cards = ['metric', 'second'].slice(0, metrics.length).map((key, usual) => {
    const body = box('');
    /** @param {number} index */
    function show(index) {
      const { context } = metrics[index];
      fill(body, partsTable(metrics[index], parents, profile), context.includes(' is ') && hint(`${context}.`));
    }
    const first = names.includes(address.get(key)) ? names.indexOf(address.get(key)) : usual;
    show(first);
    const choice = menu('Metric', names, first, (index) => {
      address.push({ [key]: names[index] });
      show(index);
    });
    return card(format.labelled('Largest parts', profile), [choice], body);
  });
  return cards.length ? box('columns top', ...cards) : null;
}

/** @param {Overview} overview @param {Profile} profile */
function overflow({ shortfalls }, profile) {
  const where = shortfalls.length ? shortfalls.join('; ') : 'the report does not say where';
  const node = notice(`${format.labelled('The model does not fit', profile)}: ${where}. `, 'error');
  node.append(anchor('See its memory', linkTo('memory', profile)));
  return node;
}

/** @type {Page} */
export const overview = {
  id: 'overview',
  title: 'Overview',
  suits: () => true,
  async render(context) {
    const { profile, address } = context;
    const [data, { compilation }] = await Promise.all([ask('overview', profile), ask('report', profile)]);
    const metrics = new Map(data.metrics.map((metric) => [metric.name, metric]));
    const ops = compilation?.ops ?? [];
    const outermost = ops.filter((op) => !op.parent);
    const hasStages = profile.has.trace && data.steps.some((step) => step.host.slice(0, -1).some(Boolean));
    const list = () =>
      table(data.metrics, [
        { title: 'Metric', value: (metric) => metric.name, className: () => 'code whole' },
        { title: 'Value', value: (metric) => metric.value, format: (_, metric) => metric.text },
        { title: 'Meaning', value: (metric) => metric.description, wide: true, isProse: true },
      ]);
    const unlisted = data.warnings.length - MOST_WARNINGS;
    const title = profile.hardware ? `Metrics on ${profile.hardware}` : 'Metrics';
    return [
      compilation?.fits === false ? overflow(data, profile) : null,
      headlines(metrics, profile, compilation),
      ...data.warnings.slice(0, MOST_WARNINGS).map((warning) => notice(warning)),
      unlisted > 0 ? notice(`tilecheck show prints ${format.plural(unlisted, 'more warning')}.`) : null,
      hasStages ? stepChart(data, context) : null,
      outermost.some((op) => op.cycles) ? cycleChart(outermost, profile) : null,
      breakdowns(data.metrics, ops, context),
      tableCard(format.labelled(title, profile), [['All', list]], address),
    ];
  },
};
