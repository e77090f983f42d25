// Chart.js, in the viewer's colours.
import { box, element } from 'viewer/dom.js';
import { colour, seriesColour } from 'viewer/theme.js';

/** @typedef {(value: number) => string} Format */

/**
 * @typedef {object} BarOptions
 * @property {boolean} [horizontal]
 * @property {number} [height]
 * @property {string} [title] Of the axis of names.
 * @property {boolean} [hidesNames] They then show only under the pointer.
 * @property {(index: number) => void} [select]
 */

/** Frees the charts that have left the page, and takes up the theme's colours. */
export function resetCharts() {
  for (const each of Object.values(Chart.instances)) if (!each.canvas.isConnected) each.destroy();
  Chart.defaults.animation = false;
  Chart.defaults.maintainAspectRatio = false;
  Chart.defaults.color = colour('muted');
  Chart.defaults.borderColor = colour('line');
  Chart.defaults.font.family = colour('font');
  Chart.defaults.plugins.legend.position = 'bottom';
  Object.assign(Chart.defaults.plugins.legend.labels, { boxWidth: 10, boxHeight: 10 });
}

/** @param {string} label @param {import('chart.js').ChartConfiguration} configuration */
export function chart(label, configuration, height = 260) {
  const canvas = element('canvas', { role: 'img', ariaLabel: label });
  const frame = box('chart', canvas);
  frame.style.height = `${height}px`;
  new Chart(canvas, configuration);
  return frame;
}

/** Steps of a power of two give round numbers of KiB and MiB. @param {number} most */
export const byteStep = (most) => 2 ** Math.ceil(Math.log2(Math.max(most, 8) / 7));

/** @param {Format} format @param {number} [stepSize] */
export const ticks = (format, stepSize) => ({
  callback: (/** @type {string | number} */ value) => format(Number(value)),
  stepSize,
  maxTicksLimit: stepSize ? undefined : 8,
});

/** @param {string} text */
export const axisTitle = (text) => ({ display: true, text });

/**
 * @param {string} label @param {string[]} categories
 * @param {{ label: string, data: number[], colour?: string }[]} series @param {Format} format
 * @param {BarOptions} options
 */
export function stackedBars(label, categories, series, format, options = {}) {
  const { horizontal = false, height, title, hidesNames = false, select } = options;
  const values = { stacked: true, ticks: ticks(format), grid: { drawBorder: false } };
  const names = {
    stacked: true,
    grid: { display: false },
    ticks: { display: !hidesNames, maxRotation: 0, autoSkipPadding: 24 },
    title: title ? axisTitle(title) : {},
  };
  const datasets = series
    .map((each, index) => ({ ...each, backgroundColor: each.colour ?? seriesColour(index), maxBarThickness: 44 }))
    .filter((each) => each.data.some(Boolean));
  return chart(
    label,
    {
      type: 'bar',
      data: { labels: categories, datasets },
      options: {
        indexAxis: horizontal ? 'y' : 'x',
        interaction: { mode: 'index', intersect: false, axis: horizontal ? 'y' : 'x' },
        scales: horizontal ? { x: values, y: { ...names, ticks: {} } } : { x: names, y: values },
        onClick: (_event, items) => items[0] && select?.(items[0].index),
        plugins: { tooltip: { callbacks: { label: (item) => `${item.dataset.label}: ${format(Number(item.raw))}` } } },
      },
    },
    height,
  );
}
