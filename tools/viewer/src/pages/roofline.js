// Each op's rate against its FLOPs per byte, under the most that the hardware could do.
import { go, linkTo } from 'viewer/address.js';
import { ask } from 'viewer/api.js';
import { axisTitle, chart } from 'viewer/charts.js';
import { box, card, element, fill, hint } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { loadOps } from 'viewer/ops/metrics.js';
import { innermost } from 'viewer/ops/nesting.js';
import { table, tableCard } from 'viewer/table.js';
import { colour, seriesColour } from 'viewer/theme.js';

/** @typedef {{ name: string, type: string, x: number, y: number, time: number, link: string, ipus?: string }} Point */
/** @typedef {{ label: string, peak: number, bandwidth: number }} Roof In FLOPs and bytes a second. */

const MOST_TYPES = 7;

/** The chips that an op's tiles are on. @param {Op} op @param {Compilation['target']} target */
function chipsOf({ tiles }, target) {
  if (!tiles || !target?.tilesPerIPU) return { first: 0, count: target?.ipus ?? 1 };
  const [first, last] = [tiles.first, tiles.first + tiles.count - 1].map((tile) =>
    Math.floor(tile / (target.tilesPerIPU ?? 1)),
  );
  return { first, count: last - first + 1 };
}

/**
 * The roof is that of one chip, and an op on several has its rate on each.
 * @param {Profile} profile @returns {Promise<{ points: Point[], roofs: Roof[] }>}
 */
async function fromCompilation(profile) {
  const { compilation, ops, metrics } = await loadOps(profile);
  const { target } = compilation;
  const seconds = metrics.find((metric) => metric.title === 'Time');
  const clock = target?.clockHz ?? 0;
  const hasSeveral = (target?.ipus ?? 1) > 1;
  const points = innermost(ops).flatMap((op) => {
    const { name, type, flops, bytes, cycles } = op;
    const time = seconds?.of([op]) ?? (cycles && clock ? cycles / clock : 0);
    if (!flops || !bytes || !time) return [];
    const chips = chipsOf(op, target);
    const [link, ipus] = [linkTo('ops', profile, { op: name }), hasSeveral ? format.tileRange(chips) : ''];
    return [{ name, type, x: flops / bytes, y: flops / time / chips.count, time: time * 1e9, link, ipus }];
  });
  const roofs = Object.entries(target?.peakFlopsPerCycle ?? {})
    .filter(([type]) => clock && ops.some((op) => op.dtype === type))
    .map(([type, peak]) => ({
      label: `${type} roof${hasSeveral ? ' of one IPU' : ''}: ${format.flopRate(peak * clock)}`,
      peak: peak * clock,
      bandwidth: (target?.exchangeBytesPerCycle || Infinity) * clock,
    }));
  return { points, roofs };
}

/** @param {Profile} profile @returns {Promise<{ points: Point[], roofs: Roof[] }>} */
async function fromTrace(profile) {
  const rows = (await ask('operators', profile)).shapes;
  const onDevice = rows.some((row) => row.device > 0);
  const points = rows.flatMap(({ name, label, shapes, flops, bytes, host, device, isOutermost }) => {
    const time = onDevice ? device : host;
    if (!flops || !bytes || !time || !isOutermost) return [];
    const link = linkTo('operators', profile, {
      view: 'By shapes',
      operator: name,
      variant: [label, shapes].filter(Boolean).join(' '),
    });
    return [{ name: `${label || name} ${shapes}`, type: name, x: flops / bytes, y: (flops / time) * 1e9, time, link }];
  });
  return { points, roofs: [] };
}

/** Labels only the powers of ten. @param {string} title @param {(value: number) => string} label */
function logAxis(title, label) {
  const callback = (/** @type {string | number} */ value) =>
    /^1(\.0*)?e/.test(Number(value).toExponential(6)) ? label(Number(value)) : null;
  return {
    type: /** @type {const} */ ('logarithmic'),
    title: axisTitle(title),
    ticks: { callback, autoSkip: false, maxRotation: 0 },
  };
}

/** @param {Point[]} points @param {Roof[]} roofs */
function plot(points, roofs) {
  /** @type {Map<string, number>} */
  const times = new Map();
  for (const { type, time } of points) times.set(type, (times.get(type) ?? 0) + time);
  const types = [...times]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MOST_TYPES)
    .map(([type]) => type);
  const groups = [...types, 'others'].map((label) => ({
    label,
    data: points.filter((point) => (types.includes(point.type) ? point.type : 'others') === label),
  }));
  const longest = format.largest(points.map((point) => point.time));
  const ridges = roofs.map((roof) => roof.peak / roof.bandwidth);
  const left = 10 ** Math.floor(-format.largest(points.map((point) => -Math.log10(point.x))) - 0.1);
  const right = 10 ** Math.ceil(Math.log10(format.largest([...points.map((point) => point.x), ...ridges])) + 0.1);
  const dots = groups
    .filter(({ data }) => data.length)
    .map(({ label, data }, index) => {
      const radii = data.map((point) => 3 + 11 * Math.sqrt(point.time / longest));
      const shade = label === 'others' ? colour('faint') : seriesColour(index);
      return {
        label,
        data,
        pointRadius: radii,
        pointHoverRadius: radii.map((radius) => radius + 2),
        backgroundColor: `${shade}99`,
        borderColor: shade,
      };
    });
  const lines = roofs.map(({ label, peak, bandwidth }, index) => ({
    label,
    data: [left, Math.max(ridges[index], left), right].map((x) => ({ x, y: Math.min(peak, x * bandwidth) })),
    showLine: true,
    pointRadius: 0,
    pointHitRadius: 0,
    borderWidth: 1.5,
    borderDash: index ? [6, 4] : [],
    borderColor: colour('text'),
    backgroundColor: colour('text'),
  }));
  const describe = (/** @type {Point} */ point) =>
    `${(point.name ?? '').slice(0, 100)}: ${format.flopRate(point.y)}, ${format.number(point.x)} FLOP/byte`;
  return chart(
    'Roofline',
    {
      type: 'scatter',
      data: { datasets: [...dots, ...lines] },
      options: {
        scales: {
          x: { ...logAxis('FLOPs per byte', format.number), min: left, max: right },
          y: { ...logAxis('Rate', format.flopRate), suggestedMax: 2 * format.largest(roofs.map((roof) => roof.peak)) },
        },
        onClick: (_event, [item]) => dots[item?.datasetIndex] && go(dots[item.datasetIndex].data[item.index].link),
        plugins: { tooltip: { callbacks: { label: (item) => describe(/** @type {Point} */ (item.raw)) } } },
      },
    },
    420,
  );
}

/** @param {Point[]} points @param {Roof[]} roofs @param {PageContext} context */
function rooflineCard(points, roofs, { profile, address }) {
  const title = format.labelled('Roofline', profile);
  const about =
    'A dot’s area grows with its time. Bytes are the sizes of tensors, not measured traffic, ' +
    'so an op whose inputs need not move can lie above the slope.';
  if (roofs.length) return card(title, [], plot(points, roofs), hint(about));
  const body = box('');
  const seen = {
    peak: format.largest(points.map(({ y }) => y)),
    bandwidth: format.largest(points.map(({ x, y }) => y / x)),
  };
  /** @param {string} key @param {string} placeholder */
  function field(key, placeholder) {
    const input = element('input', { type: 'number', min: '0', step: 'any', placeholder, ariaLabel: placeholder });
    input.value = address.get(key);
    input.onchange = () => {
      address.replace({ [key]: input.value });
      draw();
    };
    return input;
  }
  const [peak, bandwidth] = [field('peak', 'Peak TFLOP/s'), field('bandwidth', 'Peak GB/s')];
  function draw() {
    const given = {
      peak: Math.max(Number(peak.value), 0) * 1e12,
      bandwidth: Math.max(Number(bandwidth.value), 0) * 1e9,
    };
    const label = given.peak || given.bandwidth ? 'roof' : 'best seen here';
    fill(body, plot(points, [{ label, peak: given.peak || seen.peak, bandwidth: given.bandwidth || seen.bandwidth }]));
  }
  draw();
  return card(
    title,
    [peak, bandwidth],
    body,
    hint(`${about} The report does not give the hardware’s peaks: enter them above.`),
  );
}

/** @type {Page} */
export const roofline = {
  id: 'roofline',
  title: 'Roofline',
  suits: (profile) => profile.has.roofline,
  async render(context) {
    const { profile, address } = context;
    const { points, roofs } = await (profile.has.ops ? fromCompilation(profile) : fromTrace(profile));
    if (points.length === 0) return [hint('No op that holds no others has FLOPs, bytes and a time.')];
    const list = () =>
      table(
        points,
        [
          { title: 'Name', value: (point) => point.name, wide: true },
          { title: 'IPU', value: (point) => point.ipus },
          { title: 'Time', value: (point) => point.time, format: format.time, bar: true, sorted: true },
          { title: 'FLOP/byte', value: (point) => point.x, format: format.number },
          { title: 'Rate', value: (point) => point.y, format: format.flopRate },
        ],
        { href: (point) => point.link, page: 25 },
      );
    return [
      rooflineCard(points, roofs, context),
      tableCard(format.labelled('On the plot', profile), [['All', list]], address),
    ];
  },
};
