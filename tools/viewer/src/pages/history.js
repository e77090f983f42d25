// A history's series, as the gate sees them, each with its past changes. It stands apart from any one report.
import { ask } from 'viewer/api.js';
import { chart, resetCharts, ticks } from 'viewer/charts.js';
import { box, card, element, facts, figures, fill, hint, menu, notice } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { table, tableCard } from 'viewer/table.js';
import { colour, seriesColour } from 'viewer/theme.js';

const MOST_CHANGES = 20;
const MOST_DOTS = 150;
const ticked = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 7 });

/** Keeps enough digits to tell apart the ticks of a narrow range. @param {string} unit */
function axisFormat(unit, largest = 0) {
  /** @type {Record<string, [size: number, name: string][]>} */
  const scales = {
    s: [
      [1, 's'],
      [1e-3, 'ms'],
      [1e-6, 'µs'],
      [1e-9, 'ns'],
    ],
    B: [
      [2 ** 30, 'GiB'],
      [2 ** 20, 'MiB'],
      [2 ** 10, 'KiB'],
    ],
    FLOP: [
      [1e9, 'GFLOP'],
      [1e6, 'MFLOP'],
    ],
  };
  const scale = Object.hasOwn(scales, unit) ? scales[unit].find(([size]) => size <= largest) : undefined;
  const [size, name] = unit === 'fraction' ? [0.01, '%'] : (scale ?? [1, unit]);
  return (/** @type {number} */ value) => `${ticked.format(value / size)} ${name}`;
}

/** @param {string} title @param {Answers['series']} series */
function plot(title, { points, changes, unit, exact }) {
  const starts = new Map(changes.map((change) => [change.begin, change]));
  const effects = { better: colour('good'), worse: colour('bad'), muted: colour('muted') };
  const dots = points.map((_, index) => {
    const change = starts.get(index);
    if (change) return { colour: effects[change.effect], radius: 5 };
    return { colour: seriesColour(0), radius: points.length > MOST_DOTS ? 0 : 2 };
  });
  let level = changes[0]?.before;
  const levels = points.map((_, index) => (level = starts.get(index)?.after ?? level));
  const values = points.map((point) => point.value);
  /** @type {import('chart.js').ChartDataset<'line'>[]} */
  const datasets = [
    {
      data: values,
      borderColor: seriesColour(0),
      borderWidth: 1.5,
      stepped: exact,
      pointRadius: dots.map((dot) => dot.radius),
      pointBackgroundColor: dots.map((dot) => dot.colour),
      pointBorderColor: dots.map((dot) => dot.colour),
    },
  ];
  if (changes.length > 0 && !exact) {
    datasets.push({ data: levels, borderColor: seriesColour(1), borderWidth: 2, stepped: true, pointRadius: 0 });
  }
  /** @param {number} index */
  const describe = (index) =>
    `${points[index].text} at ${points[index].time}${points[index].accepted ? ', accepted' : ''}`;
  return chart(
    title,
    {
      type: 'line',
      data: { labels: points.map((point) => point.run), datasets },
      options: {
        interaction: { mode: 'index', intersect: false },
        scales: {
          x: { grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 24 } },
          y: { grace: '10%', ticks: ticks(axisFormat(unit, format.largest(values.map(Math.abs)))) },
        },
        plugins: {
          legend: { display: false },
          tooltip: {
            filter: (item) => item.datasetIndex === 0,
            callbacks: { label: (item) => describe(item.dataIndex) },
          },
        },
      },
    },
    300,
  );
}

/** @param {SeriesRow} row @param {string} history */
async function details(row, history) {
  const verdict = row.fails ? notice(row.verdict.trim(), 'error') : hint(row.verdict.split('\n')[0]);
  if (!row.metric) return [card(row.subject, [], verdict)];
  const series = await ask('series', undefined, { history, series: String(row.id) });
  const title = `${row.metric} of ${row.subject}${row.figures ? ` (${row.figures})` : ''}`;
  const listed = series.changes.toReversed().slice(0, MOST_CHANGES);
  const changes = facts(
    listed.map(({ commits, text, effect, versions, ops }) => [
      commits,
      box('', box(effect, text), versions && box('', versions), ops.trim()),
    ]),
  );
  const more = series.changes.length - listed.length;
  return [
    card(title, [], plot(title, series), verdict),
    card('Changes', [], listed.length > 0 ? changes : hint('None.'), more > 0 && hint(`And ${more} older ones.`)),
  ];
}

/** @param {string[]} names Of the histories. @param {URLSearchParams} parameters */
export async function renderHistory(names, parameters) {
  const index = names[Number(parameters.get('history'))] ? Number(parameters.get('history')) : 0;
  const history = String(index);
  const { runs, newest, branch, series } = await ask('history', undefined, { history });
  const rows = series.toSorted((first, second) => Number(second.fails) - Number(first.fails));
  const panel = box('stack');
  let chosen = rows.find((row) => String(row.id) === parameters.get('series')) ?? rows[0];

  /** @param {SeriesRow} row */
  async function select(row) {
    chosen = row;
    const nodes = await details(row, history).catch((error) => [notice(String(error.message), 'error')]);
    if (chosen !== row) return;
    fill(panel, ...nodes);
    if (!panel.isConnected) return;
    resetCharts();
    window.history.replaceState(null, '', `#history?${new URLSearchParams({ history, series: String(row.id) })}`);
  }

  if (chosen) await select(chosen);
  const list = () =>
    table(
      rows,
      [
        { title: 'Model', value: (row) => row.subject, wide: true, tooltip: (row) => row.subject },
        { title: 'Metric', value: (row) => row.metric, className: () => 'code' },
        { title: 'Latest', value: (row) => row.latest },
        { title: 'Figures', value: (row) => row.figures, className: () => 'muted' },
        {
          title: 'Gate',
          value: (row) => row.standing,
          className: (row) => (row.fails ? 'worse' : row.standing === 'improved' ? 'better' : 'muted'),
        },
      ],
      { select, selected: chosen, page: 25 },
    );
  const picker = menu('History', names, index, (next) => (location.hash = `#history?history=${next}`));
  return [
    names.length > 1 ? box('toolbar', element('label', {}, 'History', picker)) : null,
    figures([
      ['Failing', format.count(rows.filter((row) => row.fails).length), 'with the default tolerances'],
      ['Series', format.count(rows.length), names[index]],
      ['Runs', format.count(runs), branch],
      ['Newest', newest],
    ]),
    box('columns top', tableCard('Series', [['All', list]]), panel),
  ];
}
