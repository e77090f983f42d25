// How the ranks of one job divide a step between computation and communication, and which holds the others up.
import { go, link, linkTo } from 'viewer/address.js';
import { ask, isStandalone } from 'viewer/api.js';
import { stackedBars } from 'viewer/charts.js';
import { anchor, card, element, hint, ifMissing, menu, notice } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { table, tableCard } from 'viewer/table.js';
import { colour, seriesColour } from 'viewer/theme.js';

/** @typedef {{ rank: Rank, name: string, times?: StepTimes }} RankRow Without times if it is not judged. */

// A smaller lead is within what ranks differ by from run to run.
const LEAST_LEAD = 0.02;
const MOST_RUNS_LISTED = 12;

/** @param {Rank} rank */
const nameOf = (rank) => (rank.rank === undefined ? rank.worker : `Rank ${rank.rank}`);

/** @param {Job} job */
function problems({ missing, lost, ranks, expected }) {
  const runs = missing.map(([first, last]) => (first === last ? `${first}` : `${first}–${last}`));
  const listed = runs.slice(0, MOST_RUNS_LISTED).join(', ') + (runs.length > MOST_RUNS_LISTED ? ', …' : '');
  const held = `There are traces of only ${format.count(ranks.length)} of ${format.plural(expected, 'rank')}.`;
  return [
    ...(ranks.length < expected ? [runs.length ? `${held} Missing: ${listed}.` : held] : []),
    ...lost.map(({ file, why }) => `A rank is lost, and is not judged: ${file} ${why}.`),
    ...ranks
      .filter((rank) => rank.unjudged)
      .map((rank) => `${nameOf(rank)} is not judged (${rank.report}): ${rank.unjudged}.`),
  ].map((text) => notice(text));
}

/** @param {Job} job */
function verdict({ straggler, ranks, steps, expected }) {
  if (!straggler) return hint('It takes two whole ranks to say which is the slowest.');
  const [slowest, typical] = [ranks[straggler.slowest], ranks[straggler.typical]];
  const lead = slowest.mean.own - typical.mean.own;
  const judged = ranks.filter((rank) => !rank.unjudged).length;
  const among = judged < expected ? ` of the ${format.count(judged)} that can be judged` : '';
  const standsOut = lead > LEAST_LEAD * typical.mean.own;
  const heading = standsOut
    ? `${nameOf(slowest)} is the slowest${among}.`
    : `No rank${among} stands out; ${nameOf(slowest)} is just the slowest.`;
  return element(
    'p',
    { className: 'verdict' },
    element('strong', {}, heading),
    ` Its own time is ${format.time(slowest.mean.own)} a step, `,
    `${format.time(lead)} more than that of ${nameOf(typical)}${judged > 2 ? ', the median of the others' : ''}. `,
    `It is the slowest in ${format.count(straggler.stepsSlowest)} of ${format.plural(steps.length, 'step')}. `,
    !isStandalone &&
      anchor(
        'Compare the two',
        link('compare', { report: typical.report, before: typical.report, after: slowest.report }),
      ),
  );
}

/** @param {RankRow[]} rows */
function bars(rows) {
  /** @param {string} label @param {(times: StepTimes) => number} value @param {string} shade */
  const series = (label, value, shade) => ({
    label,
    data: rows.map(({ times }) => (times ? value(times) : 0)),
    colour: shade,
  });
  const horizontal = rows.length <= 12;
  return stackedBars(
    'Time by rank',
    rows.map((row) => (horizontal ? row.name : String(row.rank.rank ?? row.name))),
    [
      series('Computation', (times) => times.computation - times.overlap, seriesColour(0)),
      series('Both', (times) => times.overlap, seriesColour(2)),
      series('No kernel', (times) => Math.max(times.own - times.computation, 0), colour('faint')),
      series('Communication only', (times) => times.communication - times.overlap, seriesColour(1)),
    ],
    format.time,
    { horizontal, height: horizontal ? 90 + 28 * rows.length : 240, title: horizontal ? undefined : 'Rank' },
  );
}

/** @param {RankRow[]} rows @param {boolean} isMean */
function ranksTable(rows, isMean) {
  /** @param {RankRow} row */
  function overlapped({ rank, times }) {
    if (!times?.communication) return undefined;
    return isMean ? rank.overlapped : times.overlap / times.communication;
  }
  return table(
    rows,
    [
      { title: 'Rank', value: (row) => row.name },
      { title: 'Report', value: (row) => row.rank.report.split('/').slice(-2).join('/'), wide: true },
      { title: 'Note', value: (row) => (row.rank.unjudged ? 'not judged' : ''), className: () => 'worse' },
      { title: isMean ? 'Mean step' : 'Step', value: (row) => row.times?.duration, format: format.time },
      { title: 'Own time', value: (row) => row.times?.own, format: format.time, bar: true, sorted: true },
      { title: 'Computation', value: (row) => row.times?.computation, format: format.time },
      { title: 'Communication', value: (row) => row.times?.communication, format: format.time },
      { title: 'Overlapped', value: overlapped, format: format.percent },
      { title: 'Exposed', value: ({ times }) => times && times.communication - times.overlap, format: format.time },
    ],
    { href: ({ rank }) => link('timeline', { report: rank.report }), page: 16 },
  ).root;
}

/** @param {Rank[]} ranks */
const collectivesTable = (ranks) =>
  table(
    ranks.flatMap((rank) => rank.collectives.map((row) => ({ ...row, rank: nameOf(rank) }))),
    [
      { title: 'Collective', value: (row) => row.name, wide: true },
      { title: 'Rank', value: (row) => row.rank },
      { title: 'Runs on', value: (row) => (row.onHost ? 'host' : 'device') },
      { title: 'Calls', value: (row) => row.calls, format: format.count },
      { title: 'Time', value: (row) => row.time, format: format.time, bar: true, sorted: true },
      { title: 'Sent', value: (row) => row.bytes, format: format.bytes },
      {
        title: 'Rate',
        value: (row) => (row.bytes && row.time ? (row.bytes / row.time) * 1e9 : undefined),
        format: (rate) => `${format.bytes(rate)}/s`,
      },
    ],
    { page: 25 },
  );

/** @type {Page} */
export const ranks = {
  id: 'ranks',
  title: 'Ranks',
  suits: (profile) => profile.job !== undefined,
  async render({ profile, address }) {
    const job = await ask('ranks', { name: profile.job ?? '' });
    const choice = 1 + job.steps.findIndex((step) => step === address.number('step'));
    const rows = job.ranks.map((rank) => {
      const times = choice ? rank.steps.find(({ number }) => number === job.steps[choice - 1]) : rank.mean;
      return { rank, name: nameOf(rank), times: rank.unjudged ? undefined : times };
    });
    const options = [`Mean of ${format.plural(job.steps.length, 'step')}`, ...job.steps.map((step) => `Step ${step}`)];
    const steps = menu('Step', options, choice, (index) =>
      go(linkTo('ranks', profile, { step: job.steps[index - 1] })),
    );
    const about =
      'Quick ranks wait inside their collectives, so steps are about as long on all. ' +
      'A rank’s own time leaves that out: it is the step, less the communication that no computation hides.';
    const communicates = job.ranks.some((rank) => rank.collectives.length > 0);
    return [
      ifMissing('step', address.get('step'), choice),
      ...problems(job),
      card(
        'Time per step',
        [steps],
        verdict(job),
        rows.some((row) => row.times) && bars(rows),
        ranksTable(rows, !choice),
        hint(about),
      ),
      communicates
        ? tableCard('Collectives, over the whole trace', [['All', () => collectivesTable(job.ranks)]], address)
        : null,
    ];
  },
};
