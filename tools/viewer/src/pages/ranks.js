// How the workers of one run divide their steps between computation and communication.
import { ask } from 'viewer/api.js';
import { stackedBars } from 'viewer/charts.js';
import { address, box, card, fill, hint, menu } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { table, tableCard } from 'viewer/table.js';
import { colour, seriesColour } from 'viewer/theme.js';

/** @typedef {StepOverlap & { profile: Profile, name: string }} RankRow */

/** @param {StepOverlap} step */
const idle = (step) => Math.max(step.duration - step.computation - step.communication + step.overlap, 0);

/** @param {RankRow[]} rows */
function bars(rows) {
  const series = [
    { label: 'Computation', data: rows.map((row) => row.computation - row.overlap), colour: seriesColour(0) },
    { label: 'Both', data: rows.map((row) => row.overlap), colour: seriesColour(2) },
    { label: 'Communication', data: rows.map((row) => row.communication - row.overlap), colour: seriesColour(1) },
    { label: 'No kernel', data: rows.map(idle), colour: colour('inert') },
  ];
  const horizontal = rows.length <= 16;
  return stackedBars(
    'Time by rank',
    rows.map((row) => row.name),
    series,
    format.time,
    { horizontal, height: horizontal ? 90 + 36 * rows.length : 300 },
  );
}

/** @param {RankRow[]} rows */
function list(rows) {
  return table(
    rows,
    [
      { title: 'Rank', value: (row) => row.name },
      { title: 'Worker', value: (row) => row.profile.worker, wide: true },
      { title: 'Step time', value: (row) => row.duration, format: format.time, bar: true },
      { title: 'Computation', value: (row) => row.computation, format: format.time },
      { title: 'Communication', value: (row) => row.communication, format: format.time },
      {
        title: 'Overlapped',
        value: (row) => (row.communication ? row.overlap / row.communication : undefined),
        format: format.percent,
      },
      { title: 'Exposed', value: (row) => row.communication - row.overlap, format: format.time, bar: true },
    ],
    { select: (row) => void (location.hash = address('timeline', row.profile)) },
  ).root;
}

/** @param {Profile} profile @param {Profile[]} profiles */
const peersOf = (profile, profiles) => profiles.filter((other) => other.run === profile.run && other.has.trace);

/** @type {Page} */
export const ranks = {
  id: 'ranks',
  title: 'Ranks',
  suits: (profile, profiles) =>
    profile.has.trace && (profile.rank !== undefined || (profile.has.kernels && peersOf(profile, profiles).length > 1)),
  async render({ profile, profiles }) {
    const peers = await Promise.all(
      peersOf(profile, profiles).map(async (peer) => ({
        ...(await ask('communication', peer)),
        profile: peer,
        name: peer.rank === undefined ? format.profileName(peer, profiles) : `Rank ${peer.rank}`,
      })),
    );
    const numbers = [...new Set(peers.flatMap((peer) => peer.steps.map((step) => step.number)))].sort((a, b) => a - b);
    const body = box('');
    /** @param {number} choice */
    function show(choice) {
      const rows = peers.flatMap(({ all, steps, profile: peer, name }) => {
        const step = choice === 0 ? all : steps.find(({ number }) => number === numbers[choice - 1]);
        return step ? [{ ...step, profile: peer, name }] : [];
      });
      fill(body, bars(rows), list(rows), hint('A kernel belongs to the step that launched it, even if it ends later.'));
    }
    show(0);
    const collectives = () =>
      table(
        peers.flatMap((peer) => peer.collectives.map((row) => ({ ...row, rank: peer.name }))),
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
      );
    const steps = menu('Step', ['All steps', ...numbers.map((number) => `Step ${number}`)], 0, show);
    return [card('Computation and communication', [steps], body), tableCard('Collectives', [['All', collectives]])];
  },
};
