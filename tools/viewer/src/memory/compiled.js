// The memory that a compiler planned. Choosing a tile or a step lists the tensors that are live there.
import { resetCharts } from 'viewer/charts.js';
import { address, box, card, element, figures, fill, hint, segments } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { heatMap } from 'viewer/memory/heat_map.js';
import { bytesOn, isLive, liveBytes, livenessChart, stepCount, stepName } from 'viewer/memory/liveness.js';
import { table, tableCard } from 'viewer/table.js';

/** @param {number[]} values */
const positionOfLargest = (values) => values.indexOf(format.largest(values));

/** @param {Tiles} tiles @param {number | undefined} capacity @param {Profile} profile */
function tileFigures({ withGaps, withoutGaps, alwaysLive }, capacity, profile) {
  const fullest = positionOfLargest(withGaps);
  const total = (/** @type {number[]} */ values) => format.sum(values, Number);
  /** @type {[string, string, string][]} */
  const items = [
    [format.labelled('Fullest tile', profile), format.bytes(withGaps[fullest]), `tile ${format.count(fullest)}`],
    ['Mean tile', format.bytes(total(withGaps) / withGaps.length), `of ${format.count(withGaps.length)}`],
    ['Gaps on the fullest', format.bytes(withGaps[fullest] - withoutGaps[fullest]), 'alignment and fragmentation'],
  ];
  if (alwaysLive) items.push(['Always live', format.bytes(total(alwaysLive)), 'on all tiles']);
  if (capacity) {
    const over = withGaps.filter((bytes) => bytes > capacity).length;
    items.push(
      over
        ? ['Tiles over capacity', format.count(over), `of ${format.bytes(capacity)} each`]
        : ['Room left', format.bytes(capacity - withGaps[fullest]), `of ${format.bytes(capacity)} a tile`],
    );
  }
  return figures(items);
}

/** @param {Compilation} compilation @param {number} tile @param {number} step @param {Profile} profile */
function tensorCard(compilation, tile, step, profile) {
  const buffers = (compilation.buffers ?? []).filter((buffer) => isLive(buffer, step) && bytesOn(buffer, tile) > 0);
  const lifetime = (/** @type {MemoryBuffer} */ buffer) =>
    buffer.alwaysLive ? 'always' : `steps ${buffer.firstStep ?? 0}–${buffer.lastStep ?? 0}`;
  const list = () =>
    table(
      buffers,
      [
        { title: 'Tensor', value: (buffer) => buffer.name, wide: true },
        { title: 'Type', value: (buffer) => buffer.type },
        { title: 'Category', value: (buffer) => buffer.category },
        { title: 'Space', value: (buffer) => buffer.space },
        { title: 'Op', value: (buffer) => buffer.op },
        { title: 'Live', value: lifetime },
        { title: 'Tiles', value: (buffer) => format.tileRange(buffer.tiles) },
        {
          title: 'On this tile',
          value: (buffer) => (tile < 0 ? undefined : bytesOn(buffer, tile)),
          format: format.bytes,
          bar: true,
          sorted: true,
        },
        { title: 'In all', value: (buffer) => buffer.bytes, format: format.bytes, bar: tile < 0, sorted: true },
      ],
      {
        select: ({ op }) => void (op && profile.has.ops && (location.hash = address('ops', profile, { op }))),
        page: 25,
      },
    );
  const place = tile < 0 ? '' : ` on tile ${format.count(tile)}`;
  return tableCard(`Live${place} at ${stepName(compilation, step)}`, [['All', list]]);
}

/** @param {Compilation} compilation @param {Profile} profile @param {URLSearchParams} parameters */
export function compiledMemory(compilation, profile, parameters) {
  const { tiles, target } = compilation;
  const [liveness, tensors] = [box('stretch'), box('')];
  const peakStep = (/** @type {number} */ on) =>
    tiles?.peakStep?.[on] ?? positionOfLargest(liveBytes(compilation, on).totals);
  const asked = parameters.has('step') ? Math.trunc(Number(parameters.get('step'))) : -1;
  const isAsked = asked >= 0 && asked < stepCount(compilation);
  let tile = tiles && !isAsked ? positionOfLargest(tiles.withGaps) : -1;
  let step = isAsked ? asked : peakStep(tile);
  let showTiles = () => {};

  /** @param {number} newTile @param {number} newStep */
  function choose(newTile, newStep) {
    [tile, step] = [newTile, newStep];
    showTiles();
    if (!profile.has.buffers) return fill(tensors, hint('The report does not list its buffers.'));
    const all = tile >= 0 && element('button', { onclick: () => choose(-1, peakStep(-1)) }, 'All tiles');
    const title = format.labelled(tile < 0 ? 'Liveness' : `Liveness on tile ${format.count(tile)}`, profile);
    fill(liveness);
    resetCharts();
    fill(
      liveness,
      card(
        title,
        [all],
        livenessChart(compilation, tile, step, (clicked) => choose(tile, clicked)),
      ),
    );
    fill(tensors, tensorCard(compilation, tile, step, profile));
  }

  choose(tile, step);
  if (!tiles) return [liveness, tensors];

  /** @type {[string, number[] | undefined, (value: number) => string, number?][]} */
  const candidates = [
    ['As placed', tiles.withGaps, format.bytes, target?.bytesPerTile],
    ['Always live', tiles.alwaysLive, format.bytes],
    ['Cycles', tiles.computeCycles, format.count],
  ];
  const layers = candidates.flatMap(([label, values, text, limit]) =>
    values ? [{ label, values, format: text, limit: limit || undefined }] : [],
  );
  const map = heatMap(tiles.withGaps.length, target?.tilesPerIPU || tiles.withGaps.length, (clicked) =>
    choose(clicked, peakStep(clicked)),
  );
  const choice = segments(
    layers.map(({ label }) => label),
    (index) => (showTiles = () => map.show(layers[index], tile))(),
  );
  const mapCard = card(format.labelled('Tiles', profile), [choice], map.root);
  return [
    tileFigures(tiles, target?.bytesPerTile, profile),
    box('columns', mapCard, profile.has.buffers && liveness),
    tensors,
  ];
}
