// The allocations that a profiler recorded.
import { byteStep, chart, ticks } from 'viewer/charts.js';
import { box, card, fill, segments } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { table, tableCard } from 'viewer/table.js';
import { colour, seriesColour } from 'viewer/theme.js';

/** @param {DeviceMemory} device */
function curve({ curve: points }) {
  /** @param {string} label @param {'allocated' | 'reserved'} key @param {string} shade */
  const line = (label, key, shade) => ({
    label,
    data: points.map((point) => ({ x: point.time, y: point[key] })),
    borderColor: shade,
    backgroundColor: `${shade}30`,
    fill: key === 'allocated',
    stepped: true,
    pointRadius: 0,
    borderWidth: 1.25,
  });
  const lines = [line('Allocated', 'allocated', seriesColour(0)), line('Reserved', 'reserved', colour('faint'))];
  const most = format.largest(points.map((point) => Math.max(point.allocated, point.reserved)));
  return chart('Memory over time', {
    type: 'line',
    data: { datasets: lines.filter(({ data }) => data.some(({ y }) => y)) },
    options: {
      interaction: { mode: 'index', intersect: false },
      scales: {
        x: {
          type: 'linear',
          min: 0,
          max: points.at(-1)?.time,
          ticks: { ...ticks(format.time), includeBounds: false },
          grid: { display: false },
        },
        y: { beginAtZero: true, ticks: ticks(format.bytes, byteStep(most)) },
      },
      plugins: {
        tooltip: {
          callbacks: {
            title: ([item]) => `${format.time(item.parsed.x)}  ${points[item.dataIndex].owner}`,
            label: (item) => `${item.dataset.label}: ${format.bytes(item.parsed.y)}`,
          },
        },
      },
    },
  });
}

/** @param {DeviceMemory} device @param {Address} address */
function tables({ owners, allocations, allocationCount }, address) {
  const byOwner = () =>
    table(owners, [
      { title: 'Operator', value: (row) => row.name || '(outside operators)', wide: true },
      { title: 'Allocations', value: (row) => row.allocations, format: format.count },
      { title: 'Allocated', value: (row) => row.allocated, format: format.bytes, bar: true, sorted: true },
      { title: 'Freed', value: (row) => row.freed, format: format.bytes },
      { title: 'Net', value: (row) => row.allocated - row.freed, format: format.bytes },
    ]);
  const bySize = () =>
    table(allocations, [
      { title: 'Allocated by', value: (row) => row.madeBy ?? '(before the recording)', wide: true },
      { title: 'Freed by', value: (row) => row.freedBy ?? '(still live)' },
      { title: 'Size', value: (row) => row.size, format: format.bytes, bar: true, sorted: true },
      { title: 'At', value: (row) => row.made, format: format.time },
      {
        title: 'Lived',
        value: ({ made, freed }) => (made === undefined || freed === undefined ? undefined : freed - made),
        format: format.time,
      },
    ]);
  const label = allocationCount > allocations.length ? `The largest ${format.count(allocations.length)}` : 'Each one';
  return tableCard(
    'Allocations',
    [
      ['By operator', byOwner],
      [label, bySize],
    ],
    address,
  );
}

/** @param {DeviceMemory[]} devices @param {Address} address */
export function recordedMemory(devices, address) {
  const [plot, lists] = [box(''), box('')];
  const labels = devices.map((device) => `${device.name}, peak ${format.bytes(device.peak)}`);
  const choice = segments(labels, address, 'device', (index) => {
    fill(plot, curve(devices[index]));
    fill(lists, tables(devices[index], address));
  });
  return [card(choice ? 'Memory over time' : `Memory on ${labels[0]}`, [choice], plot), lists];
}
