// A trace's kernels. The first view has the rows of kernels.time, as the command prints them.
import { linkTo } from 'viewer/address.js';
import { ask } from 'viewer/api.js';
import { anchor, detailsPanel, facts, figures, ifMissing } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { groupBy } from 'viewer/group_by.js';
import { table, tableCard } from 'viewer/table.js';
import { workColumns } from 'viewer/work_columns.js';

/** @typedef {KernelRow & { key: string, launches: KernelRow[] }} KernelGroup */

const MOST_VARIANTS = 8;

/** @param {string} key @param {KernelRow[]} launches @returns {KernelGroup} */
function combine(key, launches) {
  /** @param {(row: KernelRow) => number | undefined} value */
  const total = (value) =>
    launches.every((row) => value(row) !== undefined) ? format.sum(launches, value) : undefined;
  const calls = format.sum(launches, (row) => row.calls);
  const isShared = (/** @type {keyof KernelRow} */ field) => launches.every((row) => row[field] === launches[0][field]);
  const occupancy = total((row) => row.occupancy && row.occupancy * row.calls);
  return {
    ...launches[0],
    key,
    launches,
    calls,
    operator: isShared('operator')
      ? launches[0].operator
      : format.plural(new Set(launches.map((row) => row.operator)).size, 'operator'),
    time: format.sum(launches, (row) => row.time),
    longest: format.largest(launches.map((row) => row.longest)),
    occupancy: occupancy && occupancy / calls,
    flops: total((row) => row.flops),
    bytes: total((row) => row.bytes),
  };
}

/** @param {KernelGroup} group */
function tensorCores({ launches }) {
  const words = new Set(
    launches.map((row) => (row.tensorCores === undefined ? 'unknown' : row.tensorCores ? 'yes' : 'no')),
  );
  return words.size > 1 ? 'some' : [...words][0];
}

/** @param {KernelGroup} group */
function kernelFacts({ launches, calls, time, longest }) {
  const variants = [...groupBy(launches, (row) => row.fullName)].map(([name, rows]) => combine(name, rows));
  const unlisted = variants.length - MOST_VARIANTS;
  return facts([
    ['Time', `${format.time(time)} in ${format.plural(calls, 'call')}; the longest took ${format.time(longest)}`],
    ['Launched by', [...new Set(launches.map((row) => row.operator))].filter(Boolean).join(', ')],
    ...variants
      .slice(0, MOST_VARIANTS)
      .map((each) => /** @type {[string, string]} */ ([format.plural(each.calls, 'call'), each.key])),
    ['And', unlisted > 0 && format.plural(unlisted, 'more variant')],
  ]);
}

/** @type {Page} */
export const kernels = {
  id: 'kernels',
  title: 'Kernels',
  suits: (profile) => profile.has.kernels,
  async render({ profile, address }) {
    const [launches, { metrics }] = await Promise.all([ask('kernels', profile), ask('overview', profile)]);
    const metric = (/** @type {string} */ name) => metrics.find((each) => each.name === name);
    const onTensorCores = metric('kernels.tensor_cores');
    const total = format.sum(launches, (row) => row.time) || 1;
    /** @param {(row: KernelRow) => string} keyOf */
    const groupsBy = (keyOf) => [...groupBy(launches, keyOf)].map(([key, rows]) => combine(key, rows));
    const [byOperator, byName] = [groupsBy((row) => row.group), groupsBy((row) => row.name)];
    const byLaunch = groupsBy((row) => `${row.fullName} in ${row.operator}, ${row.grid}, ${row.block}`);

    const panel = detailsPanel(() => address.push({ kernel: undefined }));
    /** @param {KernelGroup} group */
    function showDetails(group) {
      const only = byName.includes(group) ? group.name : group.group;
      const links = [
        group.launches[0].operator &&
          !byName.includes(group) &&
          anchor('Its operator', linkTo('operators', profile, { operator: group.operator })),
        anchor('On the timeline', linkTo('timeline', profile, { only })),
      ];
      panel.show(only, links, kernelFacts(group));
    }
    const selectedIn = (/** @type {KernelGroup[]} */ groups) => groups.find(({ key }) => key === address.get('kernel'));
    const first = selectedIn([...byOperator, ...byName, ...byLaunch]);
    if (first) showDetails(first);

    /** @param {KernelGroup[]} rows */
    const view = (rows) => () =>
      table(
        rows,
        [
          {
            title: 'Kernel',
            value: (row) => (rows === byLaunch ? row.fullName : row.name),
            tooltip: (row) => row.fullName,
            wide: true,
          },
          { title: 'Launched by', value: (row) => row.operator },
          { title: 'Grid', value: (row) => (rows === byLaunch ? row.grid : '') },
          { title: 'Calls', value: (row) => row.calls, format: format.count },
          { title: 'Time', value: (row) => row.time, format: format.time, bar: true, sorted: true },
          { title: 'Share', value: (row) => row.time / total, format: format.percent },
          { title: 'Mean', value: (row) => row.time / row.calls, format: format.time },
          { title: 'Occupancy', value: (row) => row.occupancy, format: format.percent },
          {
            title: 'Tensor cores',
            value: (row) => onTensorCores && tensorCores(row),
            className: (row) => (tensorCores(row) === 'yes' ? 'better' : 'muted'),
          },
          ...workColumns((/** @type {KernelGroup} */ row) => row.time).filter(({ title }) => title !== 'Data'),
        ],
        {
          selected: selectedIn(rows),
          reveal: true,
          select(row) {
            address.push({ kernel: row.key });
            showDetails(row);
          },
        },
      );
    const calls = format.sum(launches, (row) => row.calls);
    /** @type {import('viewer/table.js').TableView[]} */
    const views = [
      ['By operator', view(byOperator)],
      ['By name', view(byName)],
      ['By launch', view(byLaunch)],
    ];
    return [
      ifMissing('kernel', address.get('kernel'), first),
      figures([
        ['Kernel time', metric('kernels.time')?.text ?? 'incomplete', 'summed over streams'],
        ['Launches', format.count(calls), `of ${format.plural(byName.length, 'kernel')}`],
        ['Mean launch', format.time(total / calls), 'on the device'],
        ['On tensor cores', onTensorCores?.text ?? 'unknown', onTensorCores?.place || 'of time, judged by name'],
      ]),
      tableCard('Kernels', views, address),
      panel.root,
    ];
  },
};
