import { ask } from 'viewer/api.js';
import { address, box, card, element, facts, figures, fill } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { table, tableCard } from 'viewer/table.js';
import { workColumns } from 'viewer/work_columns.js';

/** Template arguments stay: they tell kernels of one name apart. @param {KernelRow} row */
const briefName = (row) => row.fullName.replace(/^void |\bat::|\bnative::|\(anonymous namespace\)::/g, '');

/** @param {KernelRow} row */
const tensorCores = (row) => (row.tensorCores === undefined ? 'unknown' : row.tensorCores ? 'yes' : 'no');

/** @param {KernelRow} row @param {KernelRow[]} launches @param {Profile} profile */
function details(row, launches, profile) {
  const operators = new Set(launches.filter((each) => each.fullName === row.fullName).map((each) => each.operator));
  return card(
    row.name,
    [element('a', { href: address('timeline', profile, { search: row.name }) }, 'On the timeline')],
    facts([
      ['Full name', row.fullName],
      ['Launched by', row.operator || [...operators].filter(Boolean).join(', ')],
      ['Launch', row.grid && `grid ${row.grid}, block ${row.block}`],
      ['Longest call', format.time(row.longest)],
    ]),
  );
}

/** @type {Page} */
export const kernels = {
  id: 'kernels',
  title: 'Kernels',
  suits: (profile) => profile.has.kernels && profile.has.trace,
  async render({ profile, parameters }) {
    const data = await ask('kernels', profile);
    const total = format.sum(data.name, (row) => row.time) || 1;
    const known = format.sum(data.name, (row) => (row.tensorCores === undefined ? 0 : row.time));
    const panel = box('panel');
    /** @param {KernelRow[]} rows */
    const view = (rows) => () =>
      table(
        rows,
        [
          { title: 'Kernel', value: briefName, tooltip: (row) => row.fullName, wide: true },
          { title: 'Launched by', value: (row) => row.operator },
          { title: 'Grid', value: (row) => row.grid },
          { title: 'Calls', value: (row) => row.calls, format: format.count },
          { title: 'Time', value: (row) => row.time, format: format.time, bar: true, sorted: true },
          { title: 'Share', value: (row) => row.time / total, format: format.percent },
          { title: 'Mean', value: (row) => row.time / row.calls, format: format.time },
          { title: 'Occupancy', value: (row) => row.occupancy, format: format.percent },
          { title: 'Tensor cores', value: tensorCores, className: (row) => (row.tensorCores ? 'better' : 'muted') },
          ...workColumns((/** @type {KernelRow} */ row) => row.time),
        ],
        { select: (row) => fill(panel, details(row, data.launch, profile)) },
      );
    const search = parameters.get('search') ?? '';
    /** @type {Parameters<typeof tableCard>[1]} */
    const views = [
      ['By name', view(data.name)],
      ['By launch', view(data.launch)],
    ];
    if (data.launch.some((row) => search && row.operator === search)) views.reverse();
    const calls = format.sum(data.name, (row) => row.calls);
    const share = known
      ? format.percent(format.sum(data.name, (row) => (row.tensorCores ? row.time : 0)) / known)
      : 'unknown';
    return [
      figures([
        ['Kernel time', format.time(total), 'summed over streams'],
        ['Launches', format.count(calls), `of ${format.count(data.name.length)} kernels`],
        ['Mean launch', format.time(total / calls), 'on the device'],
        ['On tensor cores', share, 'of time, judged by name'],
      ]),
      tableCard('Kernels', views, search),
      panel,
    ];
  },
};
