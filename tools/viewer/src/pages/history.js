// A history's series, as the gate sees them, each with its past changes. It stands apart from any one report.
import { go, link } from 'viewer/address.js';
import { ask } from 'viewer/api.js';
import { chart, resetCharts, ticks } from 'viewer/charts.js';
import { comparisonView, fixedHeading } from 'viewer/compare/view.js';
import { anchor, box, card, facts, figures, fill, hint, ifMissing, menu, notice, withLabel } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { table, tableCard } from 'viewer/table.js';
import { colour, seriesColour } from 'viewer/theme.js';

const MOST_CHANGES = 20;
// For the runs that named none. Git allows no space in a branch's name.
const NO_BRANCH = '(no branch)';
const MOST_DOTS = 150;
const ticked = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 7 });

/** Keeps enough digits to tell apart the ticks of a narrow range. @param {string} unit */
function axisFormat(unit, largest = 0) {
  /** @type {Record<string, [size: number, name: string][]>} */
  const scales = {
    s: [
      [1, 's'],
      [1e-3, 'ms'],
      [1e-6, 'us'],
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
  const effects = { better: colour('good'), worse: colour('bad'), '': colour('muted') };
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
    220,
  );
}

/** Unlike its number, this is the same in a history that was merged or moved. @param {SeriesRow} row */
const seriesName = (row) => `${row.subject} ${row.metric}`.trim();

/**
 * Chooses any two runs that were stored from reports, to compare or to open.
 * @param {SeriesPoint[]} points @param {(runs: [number, number]) => string} comparison
 */
function runsCard(points, comparison) {
  const runs = points.filter((point) => point.comparable).reverse();
  if (runs.length < 2 && !runs[0]?.report) return null;
  const labels = runs.map(({ run, time, text }) => `${run === time ? run : `${run}, ${time}`}: ${text}`);
  const chosen = [runs[1] ?? runs[0], runs[0]];
  const links = box('toolbar');
  const showLinks = () => {
    const [before, after] = chosen;
    const opened = [...new Set(chosen)].filter((point) => point.report);
    fill(
      links,
      before !== after && anchor('Compare these runs', comparison([before.comparable ?? 0, after.comparable ?? 0])),
      ...opened.map(({ run, report }) => anchor(`Open the report of ${run}`, link('overview', { report }))),
    );
  };
  const pickers = ['Before', 'After'].map((label, side) =>
    withLabel(
      label,
      menu(label, labels, runs.indexOf(chosen[side]), (index) => {
        chosen[side] = runs[index];
        showLinks();
      }),
    ),
  );
  showLinks();
  return card('Runs', [], box('toolbar', ...pickers), links);
}

/** The lines after a verdict's first are a table, set out with spaces. @param {SeriesRow} row */
function verdictOf(row) {
  const [headline, ...table] = row.verdict.trim().split('\n');
  if (!row.fails) return hint(headline);
  const node = notice(`${headline}\n`, 'error');
  node.append(box('code aligned', table.join('\n')));
  return node;
}

/** @param {SeriesRow} row @param {{ history: string, branch: string }} source @param {Address} address */
async function details(row, source, address) {
  const verdict = verdictOf(row);
  if (!row.metric) return [card(row.subject, [], verdict)];
  const series = await ask('series', undefined, { ...source, series: String(row.id) });
  const title = `${row.metric} of ${row.subject}${row.figures ? ` (${row.figures})` : ''}`;
  const listed = series.changes.toReversed().slice(0, MOST_CHANGES);
  /** @param {[number, number]} runs */
  const comparison = ([before, after]) =>
    address.with({ series: seriesName(row), before, after, metric: row.metric, search: '' });
  const changes = facts(
    listed.map(({ commits, beforeText, afterText, text, effect, versions, ops, runs }) => [
      commits,
      box(
        '',
        box(effect || 'muted', `${beforeText} → ${afterText} (${text})`),
        versions && box('', versions),
        ops && box('preformatted', ops.trim()),
        runs && anchor('Compare the two reports', comparison(runs)),
      ),
    ]),
  );
  const more = series.changes.length - listed.length;
  return [
    card(title, [], plot(title, series), verdict),
    card('Changes', [], listed.length > 0 ? changes : hint('None.'), more > 0 && hint(`And ${more} older ones.`)),
    runsCard(series.points, comparison),
  ];
}

/** @param {string} history @param {Address} address */
async function twoRuns(history, address) {
  const diff = await ask('runs', undefined, { history, before: address.get('before'), after: address.get('after') });
  const heading = fixedHeading(diff);
  heading.append(anchor('Back to the series', address.with({ before: '', after: '', metric: '', search: '' })));
  return comparisonView(diff, {}, address, heading);
}

/** @param {SeriesRow[]} rows @param {SeriesRow | undefined} selected @param {(row: SeriesRow) => void} select */
const seriesTable = (rows, selected, select) =>
  table(
    rows,
    [
      {
        title: 'Gate',
        value: (row) => row.standing,
        className: (row) => (row.fails ? 'worse' : row.standing === 'improved' ? 'better' : 'muted'),
      },
      { title: 'Model', value: (row) => row.subject, wide: true },
      { title: 'Metric', value: (row) => row.metric, className: () => 'code' },
      { title: 'Latest', value: (row) => row.latest, format: (_, row) => row.latestText ?? '' },
      { title: 'Figures', value: (row) => row.figures, className: () => 'muted' },
    ],
    { select, selected, reveal: true, page: 25 },
  );

/** @type {PageApart} */
export const historyPage = {
  id: 'history',
  title: 'History',
  suits: ({ histories }) => histories.length > 0,
  async render({ histories }, address) {
    const history = address.get('history') || histories[0];
    if (!histories.includes(history))
      throw new Error(`The history “${history}” was not found. Serve it by the same path to follow this link.`);
    address.replace({ history });
    if (address.get('before')) return twoRuns(history, address);
    const asked = address.get('branch');
    const { runs, newest, branch, branches, series } = await ask('history', undefined, {
      history,
      ...(asked && { branch: asked === NO_BRANCH ? '' : asked }),
    });
    const rows = series.toSorted((first, second) => Number(second.fails) - Number(first.fails));
    const panel = box('stack beside');
    const named = rows.find((row) => seriesName(row) === address.get('series'));
    let chosen = named ?? rows[0];

    /** @param {SeriesRow} row */
    async function showSeries(row) {
      chosen = row;
      const nodes = await details(row, { history, branch }, address).catch((error) => [
        notice(String(error.message), 'error'),
      ]);
      if (chosen !== row) return;
      fill(panel, ...nodes);
      if (panel.isConnected) resetCharts();
    }
    /** @param {SeriesRow} row */
    function select(row) {
      address.push({ series: seriesName(row) });
      showSeries(row);
    }

    if (chosen) await showSeries(chosen);
    const names = branches.map((name) => name || NO_BRANCH);
    const pickers = [
      histories.length > 1 &&
        withLabel(
          'History',
          menu('History', histories, histories.indexOf(history), (index) =>
            go(link('history', { history: histories[index] })),
          ),
        ),
      branches.length > 1 &&
        withLabel(
          'Branch',
          menu('Branch', names, branches.indexOf(branch), (index) => go(address.with({ branch: names[index] }))),
        ),
    ];
    return [
      ifMissing('series', address.get('series'), named),
      box('toolbar', ...pickers),
      figures([
        ['Failing', format.count(rows.filter((row) => row.fails).length), 'with the default tolerances'],
        ['Series', format.count(rows.length), history.split('/').at(-1)],
        ['Runs', format.count(runs), branch && `on ${branch}`],
        ['Newest', newest],
      ]),
      box('columns top', tableCard('Series', [['All', () => seriesTable(rows, chosen, select)]], address), panel),
    ];
  },
};
