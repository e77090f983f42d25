// A comparison, whether of two reports or of two runs of a history. Its figures and sentences are those of `diff`.
import { go, linkTo } from 'viewer/address.js';
import { anchor, box, card, element, hint, ifMissing, menu, notice, searchBox } from 'viewer/dom.js';
import { partLink } from 'viewer/part_links.js';
import { table } from 'viewer/table.js';

/** @typedef {{ before?: Profile, after?: Profile }} Sides Those that can be opened. */

const MOST_HEADLINES = 5;
const FIRST_ROWS = 6;

/** @template {Change} Row @returns {import('viewer/table.js').Column<Row>[]} */
const changeColumns = () => [
  { title: 'Before', value: (row) => row.before, format: (_, row) => row.beforeText ?? '' },
  { title: 'After', value: (row) => row.after, format: (_, row) => row.afterText ?? '' },
  {
    title: 'Change',
    value: (row) => row.change,
    format: (_, row) => row.changeText,
    className: (row) => row.effect || 'muted',
  },
];

/** @param {RowChange} row */
function noteOn({ before, after, oldName }) {
  if (before === undefined || after === undefined) return before === undefined ? 'new' : 'removed';
  return oldName && `was ${oldName}`;
}

/** @param {RowChange[]} rows @param {Sides} sides */
function rowsTable(rows, sides) {
  /** @param {RowChange} row */
  function href({ name, type, isOp, after }) {
    const profile = after === undefined ? sides.before : sides.after;
    return profile && partLink(profile, { name, kind: type, op: isOp ? name : '' });
  }
  const [before, after, change] = changeColumns();
  return table(
    rows.toSorted((a, b) => Math.abs(b.change) - Math.abs(a.change)),
    [
      { title: 'Name', value: (row) => row.name, wide: true },
      { title: 'Type', value: (row) => row.type },
      { title: 'Module', value: (row) => [row.module, row.location].filter(Boolean).join(', ') },
      { title: 'Note', value: noteOn, className: () => 'muted' },
      before,
      after,
      { ...change, bar: true },
    ],
    { href, page: FIRST_ROWS },
  );
}

/**
 * The rows that moved with the total, those that moved against it, those that only wait, and the modules.
 * @param {MetricChange} metric @param {Sides} sides
 */
function sections({ rows, modules }, sides) {
  const work = rows.filter((row) => !row.isWaiting);
  const [grew, shrank] = [work.filter((row) => row.change > 0), work.filter((row) => row.change < 0)];
  /** @type {[string, RowChange[]][]} */
  const groups = [
    ['Went up', grew],
    ['Went down', shrank],
  ];
  if (work[0]?.change < 0) groups.reverse();
  groups.push(['Waiting for the device, which follows from the work', rows.filter((row) => row.isWaiting)]);
  const all = groups
    .filter(([, members]) => members.length)
    .map(([title, members]) => ({ title, list: rowsTable(members, sides) }));
  if (modules.length < 2) return all;
  const byModule = table(
    modules,
    [
      { title: 'Module', value: (row) => row.name, wide: true },
      { ...changeColumns()[2], bar: true },
    ],
    { page: FIRST_ROWS },
  );
  return [...all, { title: 'By module', list: byModule }];
}

/**
 * @param {MetricChange} metric @param {Sides} sides @param {Address} address
 * @param {Node} choice Of the metric. @param {string} label For the title.
 */
function blameCard(metric, sides, address, choice, label) {
  const lists = sections(metric, sides);
  const filter = (/** @type {string} */ text) => lists.forEach(({ list }) => list.search(text));
  if (address.get('search')) filter(address.get('search'));
  const search = searchBox(address.get('search'), (text) => {
    address.replace({ search: text });
    filter(text);
  });
  const { before, after } = sides;
  const overlay =
    before?.has.graph && after?.has.graph && linkTo('graph', after, { against: before.name, colour: metric.name });
  return card(
    `What moved ${metric.name}${label}`,
    [overlay && anchor('On the graph', overlay), choice, lists.length > 0 && search],
    ...metric.remarks.map((remark) => element('p', { className: 'verdict' }, remark)),
    ...lists.flatMap(({ title, list }) => [element('h3', {}, title), list.root]),
    lists.length === 0 && hint(metric.change ? 'This metric is not split into parts.' : 'Nothing did.'),
  );
}

/** @param {Comparison} diff */
function headlines({ metrics, explained }) {
  const place = (/** @type {MetricChange} */ { name }) =>
    explained.includes(name) ? explained.indexOf(name) : explained.length;
  const changed = metrics.filter((metric) => metric.change).sort((a, b) => place(a) - place(b));
  if (changed.length === 0) return element('p', { className: 'verdict' }, 'No total changed.');
  const figure = (/** @type {MetricChange} */ { name, changeText, effect, beforeText, afterText }) =>
    box(
      'figure',
      box('label', name),
      box(`value ${effect}`, changeText.split(', ').at(-1)),
      box('note', `${beforeText} → ${afterText}`),
    );
  return box('figures', ...changed.slice(0, MOST_HEADLINES).map(figure));
}

/**
 * @param {Comparison} diff @param {Sides} sides @param {Address} address
 * @param {Node} heading Says what is compared.
 */
export function comparisonView(diff, sides, address, heading) {
  const { metrics, fit, fits } = diff;
  if (metrics.length === 0) return [heading, notice('These two have no metric in common.')];
  const label = diff.isSimulated ? ' (simulated)' : '';
  const names = metrics.map((metric) => metric.name);
  const chosen =
    metrics[names.indexOf(address.get('metric'))] ?? metrics[names.indexOf(diff.explained[0])] ?? metrics[0];
  const choice = menu('Metric', names, metrics.indexOf(chosen), (index) => go(address.with({ metric: names[index] })));
  const totals = table(
    metrics.toSorted((a, b) => Number(!a.change) - Number(!b.change)),
    [
      { title: 'Metric', value: (metric) => metric.name, wide: true, className: () => 'code' },
      ...changeColumns(),
      {
        title: 'Effect',
        value: ({ effect, exact }) => (effect && !exact ? `${effect} (noisy)` : effect),
        className: (metric) => metric.effect,
      },
    ],
    { href: ({ name }) => address.with({ metric: name }), selected: chosen },
  );
  const fitNotice = fit ? notice(`${fit} `, fits ? 'good' : 'error') : null;
  if (!fits && sides.after) fitNotice?.append(anchor('See its memory', linkTo('memory', sides.after)));
  const isWarning = (/** @type {string} */ remark) => remark.includes('not comparable');
  const remarks = diff.remarks.filter((remark) => !isWarning(remark)).map(hint);
  return [
    fitNotice,
    heading,
    ifMissing('metric', address.get('metric'), names.includes(address.get('metric'))),
    ...diff.remarks.filter(isWarning).map((remark) => notice(remark)),
    headlines(diff),
    blameCard(chosen, sides, address, choice, label),
    card(`Metrics${label}`, [], totals.root, ...remarks),
  ];
}

/** For a pair that cannot be changed. @param {Comparison} diff */
export const fixedHeading = (diff) =>
  box('toolbar', `Before: ${diff.before} (${diff.beforeDevice}). After: ${diff.after} (${diff.afterDevice}).`);
