// Each op's rate against its FLOPs per byte, under the most that the hardware could do.
import { ask, opSeconds } from 'viewer/api.js';
import { axisTitle, chart } from 'viewer/charts.js';
import { address, box, card, element, fill, hint } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { innermost } from 'viewer/nesting.js';
import { table, tableCard } from 'viewer/table.js';
import { colour, seriesColour } from 'viewer/theme.js';

/** @typedef {{ name: string, type: string, x: number, y: number, time: number, link: string }} Point */
/** @typedef {{ label: string, peak: number, bandwidth: number }} Roof In FLOPs and bytes a second. */

const MOST_TYPES = 7;

/** @param {Profile} profile @returns {Promise<{ points: Point[], roofs: Roof[] }>} */
async function fromCompilation(profile) {
  const report = await ask('report', profile);
  const { ops = [], target } = report.compilation ?? {};
  const seconds = opSeconds(report);
  const clock = target?.clockHz ?? 0;
  const points = innermost(ops).flatMap(({ name, type, flops, bytes, cycles }) => {
    const time = seconds.get(name) ?? (cycles && clock ? cycles / clock : 0);
    if (!flops || !bytes || !time) return [];
    return [
      { name, type, x: flops / bytes, y: flops / time, time: time * 1e9, link: address('ops', profile, { op: name }) },
    ];
  });
  const scale = clock * (target?.ipus ?? 1);
  const roofs = Object.entries(target?.peakFlopsPerCycle ?? {})
    .filter(([type]) => scale && ops.some((op) => op.dtype === type))
    .map(([type, peak]) => ({
      label: `${type} peak and exchange`,
      peak: peak * scale,
      bandwidth: (target?.exchangeBytesPerCycle || Infinity) * scale,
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
    const link = address('operators', profile, { search: name });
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
        onClick: (_event, [item]) =>
          void (dots[item?.datasetIndex] && (location.hash = dots[item.datasetIndex].data[item.index].link)),
        plugins: { tooltip: { callbacks: { label: (item) => describe(/** @type {Point} */ (item.raw)) } } },
      },
    },
    460,
  );
}

/** @param {Point[]} points @param {Roof[]} roofs @param {Profile} profile */
function rooflineCard(points, roofs, profile) {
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
  /** @param {string} placeholder */
  const field = (placeholder) =>
    element('input', { type: 'number', min: '0', step: 'any', placeholder, ariaLabel: placeholder, onchange: draw });
  const [peak, bandwidth] = [field('Peak TFLOP/s'), field('Peak GB/s')];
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
  suits: (profile) => profile.has.operators && !profile.inCycles,
  async render({ profile }) {
    const { points, roofs } = await (profile.has.ops ? fromCompilation(profile) : fromTrace(profile));
    if (points.length === 0) {
      return [
        card(
          'Roofline',
          [],
          hint('No operator here has known FLOPs, bytes and time. In PyTorch, record with record_shapes=True.'),
        ),
      ];
    }
    const list = () =>
      table(
        points,
        [
          { title: 'Name', value: (point) => point.name, wide: true },
          { title: 'Time', value: (point) => point.time, format: format.time, bar: true, sorted: true },
          { title: 'FLOP/byte', value: (point) => point.x, format: format.number },
          { title: 'Rate', value: (point) => point.y, format: format.flopRate },
        ],
        { select: (point) => void (location.hash = point.link), page: 25 },
      );
    return [rooflineCard(points, roofs, profile), tableCard(format.labelled('On the plot', profile), [['All', list]])];
  },
};
