// The bytes that are live at each step of the program.
import { axisTitle, byteStep, chart, ticks } from 'viewer/charts.js';
import * as format from 'viewer/format.js';
import { colour, seriesColour } from 'viewer/theme.js';

/** @typedef {{ tile?: number, space?: MemorySpace }} Place With neither, all memory. */

// A capacity further above the peak than this would flatten the chart.
const MOST_HEADROOM = 2.5;

/** @param {MemoryBuffer} buffer @param {number} step */
export const isLive = (buffer, step) =>
  Boolean(buffer.alwaysLive) || ((buffer.firstStep ?? 0) <= step && step <= (buffer.lastStep ?? 0));

/** A buffer is spread evenly over its tiles. @param {MemoryBuffer} buffer @param {Place} place */
export function bytesOn({ bytes, tiles, space }, { tile, space: wanted }) {
  if (wanted && space !== wanted.name) return 0;
  if (tile === undefined) return bytes;
  return tiles && tile >= tiles.first && tile < tiles.first + tiles.count ? Math.ceil(bytes / tiles.count) : 0;
}

/** @param {Compilation} compilation */
export function stepCount({ steps = [], buffers = [] }) {
  return steps.length || Math.min(format.largest([0, ...buffers.map((buffer) => buffer.lastStep ?? 0)]) + 1, 1e6);
}

/** @param {Compilation} compilation @param {number} step */
export function stepName({ steps = [] }, step) {
  const name = steps[step]?.name || steps[step]?.op;
  return `step ${format.count(step)}${name ? `, ${name}` : ''}`;
}

/** By category, those that are always live first. @param {Compilation} compilation @param {Place} place */
export function liveBytes(compilation, place) {
  if (!compilation.buffers && place.tile === undefined) {
    const totals = (compilation.steps ?? []).map((step) => step.live ?? 0);
    return { categories: totals.some(Boolean) ? [{ label: 'live', values: totals }] : [], totals };
  }
  const steps = stepCount(compilation);
  /** @type {Map<string, number[]>} */
  const series = new Map();
  for (const buffer of (compilation.buffers ?? []).toSorted((a, b) => Number(!a.alwaysLive) - Number(!b.alwaysLive))) {
    const category = buffer.category || 'other';
    const changes = series.get(category) ?? new Array(steps + 1).fill(0);
    series.set(category, changes);
    changes[buffer.alwaysLive ? 0 : (buffer.firstStep ?? 0)] += bytesOn(buffer, place);
    changes[buffer.alwaysLive ? steps : (buffer.lastStep ?? 0) + 1] -= bytesOn(buffer, place);
  }
  const categories = [...series].map(([label, changes]) => {
    let live = 0;
    return { label, values: changes.slice(0, steps).map((change) => (live += change)) };
  });
  const totals = Array.from({ length: steps }, (_, step) => format.sum(categories, ({ values }) => values[step]));
  return { categories, totals };
}

/** @param {Compilation} compilation @param {Place} place @param {number} step @param {(step: number) => void} select */
export function livenessChart(compilation, place, step, select) {
  const { categories, totals } = liveBytes(compilation, place);
  const peak = format.largest(totals);
  const capacity = (place.tile === undefined ? place.space?.capacity : compilation.target?.bytesPerTile) || Infinity;
  const showsCapacity = capacity < MOST_HEADROOM * peak;
  const top = showsCapacity ? 1.08 * Math.max(peak, capacity) : peak;
  const datasets = categories.map(({ label, values }, index) => ({
    label,
    data: values.map((y, x) => ({ x, y })),
    fill: index ? '-1' : 'origin',
    stepped: /** @type {const} */ ('middle'),
    pointRadius: 0,
    borderWidth: 0,
    backgroundColor: `${seriesColour(index)}d0`,
  }));
  /** @type {import('chart.js').Plugin} */
  const marker = {
    id: 'marker',
    afterDatasetsDraw({ ctx, scales, chartArea }) {
      ctx.fillStyle = colour('text');
      ctx.fillRect(scales.x.getPixelForValue(step) - 0.75, chartArea.top, 1.5, chartArea.height);
      if (!showsCapacity) return;
      const y = scales.y.getPixelForValue(capacity);
      const label = `capacity ${format.bytes(capacity)}`;
      const room = ctx.measureText(label).width + 8;
      ctx.fillStyle = colour('bad');
      ctx.fillRect(chartArea.left, y - 0.75, chartArea.width, 1.5);
      ctx.fillRect(chartArea.right - room, y - 16, room, 16);
      ctx.fillStyle = colour('card');
      [ctx.textAlign, ctx.textBaseline] = ['right', 'bottom'];
      ctx.fillText(label, chartArea.right - 4, y - 1);
    },
  };
  return chart(
    'Live bytes at each step',
    {
      type: 'line',
      data: { datasets },
      plugins: [marker],
      options: {
        interaction: { mode: 'index', intersect: false },
        scales: {
          x: {
            type: 'linear',
            min: 0,
            max: totals.length - 1,
            title: axisTitle('Step of the program'),
            grid: { display: false },
            ticks: { precision: 0, includeBounds: false },
          },
          y: { stacked: true, beginAtZero: true, suggestedMax: top, ticks: ticks(format.bytes, byteStep(top)) },
        },
        // Later, because choosing a step replaces the chart that is handling the click.
        onClick: (_event, [item]) => item && setTimeout(select, 0, item.index),
        plugins: {
          tooltip: {
            callbacks: {
              title: ([item]) => stepName(compilation, item.dataIndex),
              label: (item) => `${item.dataset.label}: ${format.bytes(item.parsed.y)}`,
            },
          },
        },
      },
    },
    280,
  );
}
