// Two reports side by side, as `tilecheck diff` sees them.
import { ask, isStandalone, parametersOf } from 'viewer/api.js';
import { address, box, card, element, fill, hint, menu, notice } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { table, tableCard } from 'viewer/table.js';

/**
 * @template {Change} Row
 * @param {(row: Row) => number} worseSign @param {boolean} bar @returns {import('viewer/table.js').Column<Row>[]}
 */
function changeColumns(worseSign, bar) {
  const className = (/** @type {Row} */ row) =>
    ['better', 'muted', 'worse'][Math.sign(row.change * worseSign(row)) + 1];
  const signed = (/** @type {number} */ value) => (value < 0 ? '−' : '+') + format.percent(Math.abs(value));
  return [
    { title: 'Before', value: (row) => row.before, format: (_, row) => row.beforeText ?? '' },
    { title: 'After', value: (row) => row.after, format: (_, row) => row.afterText ?? '' },
    bar
      ? { title: 'Change', value: (row) => row.change, format: (_, row) => row.changeText, className, bar }
      : {
          title: 'Change',
          value: (row) => (row.before ? row.change / row.before : row.change ? undefined : 0),
          format: (value) => (value ? signed(value) : 'same'),
          className,
        },
  ];
}

/** @param {MetricChange} metric */
function blame(metric) {
  const title = `What moved ${metric.name}`;
  if (metric.rows.length === 0)
    return card(title, [], hint(metric.changed ? 'This metric is not split into parts.' : 'Nothing did.'));
  const list = () =>
    table(
      metric.rows,
      [
        { title: 'Name', value: (row) => row.name, wide: true, tooltip: (row) => `${row.name} (${row.type})` },
        ...changeColumns(() => metric.worseSign, true),
      ],
      { page: 30 },
    );
  return tableCard(title, [['All', list]]);
}

/** @type {Page} */
export const compare = {
  id: 'compare',
  title: 'Compare',
  suits: (_profile, profiles) => profiles.length > 1 && !isStandalone,
  async render({ profile, profiles, parameters }) {
    const others = profiles.filter((other) => other !== profile);
    const usual = others.find((other) => other.device === profile.device) ?? others[0];
    const after = profiles[Number(parameters.get('after') ?? usual.position)] ?? usual;
    const diff = await ask('compare', undefined, { ...parametersOf(profile, 'base_'), ...parametersOf(after, 'exp_') });

    /** @param {Profile} first @param {Profile} second */
    const open = (first, second) =>
      void (location.hash = address('compare', first, { after: String(second.position) }));
    const names = profiles.map((each) => `${format.profileName(each, profiles)} (${each.figures})`);
    const pickers = box(
      'toolbar',
      element(
        'label',
        {},
        'Before',
        menu('Before', names, profile.position, (index) => open(profiles[index], after)),
      ),
      element('button', { onclick: () => open(after, profile) }, 'Swap'),
      element(
        'label',
        {},
        'After',
        menu('After', names, after.position, (index) => open(profile, profiles[index])),
      ),
    );
    const panel = box('');
    const selected = diff.metrics.find((metric) => metric.rows.length) ?? diff.metrics[0];
    const select = (/** @type {MetricChange} */ metric) => fill(panel, blame(metric));
    if (selected) select(selected);
    const metrics = table(
      diff.metrics,
      [
        { title: 'Metric', value: (metric) => metric.name, wide: true, className: () => 'code' },
        ...changeColumns((/** @type {MetricChange} */ metric) => metric.worseSign, false),
      ],
      { select, selected },
    );
    const lacking = [...diff.onlyBefore, ...diff.onlyAfter];
    return [
      pickers,
      diff.mismatch && diff.metrics.some((metric) => !metric.exact)
        ? notice(`Times may not compare: ${diff.mismatch}.`)
        : null,
      box(
        'columns top',
        card('Metrics', [], metrics.root, lacking.length > 0 && hint(`Only one has ${lacking.join(', ')}.`)),
        panel,
      ),
    ];
  },
};
