// The memory that a compiler planned. Choosing a tile or a step lists the tensors that are live there.
import { linkTo } from 'viewer/address.js';
import { resetCharts } from 'viewer/charts.js';
import { box, button, card, figures, fill, hint, ifMissing, segments } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { overflowNotice, remediesCard, spacesCard } from 'viewer/memory/capacity.js';
import { heatMap } from 'viewer/memory/heat_map.js';
import { bytesOn, isLive, liveBytes, livenessChart, stepCount, stepName } from 'viewer/memory/liveness.js';
import { table, tableCard } from 'viewer/table.js';

/** @typedef {import('viewer/memory/liveness.js').Place} Place */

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

/** @param {Place} place */
function placeName({ tile, space }) {
  if (tile !== undefined) return ` on tile ${format.count(tile)}`;
  return space ? ` in ${space.name}` : '';
}

/** @param {Compilation} compilation @param {Place} place @param {number} step @param {PageContext} context */
function tensorCard(compilation, place, step, { profile, address }) {
  const hasSteps = stepCount(compilation) > 1;
  const buffers = (compilation.buffers ?? []).filter((buffer) => isLive(buffer, step) && bytesOn(buffer, place) > 0);
  const isOfTile = place.tile !== undefined;
  const lifetime = (/** @type {MemoryBuffer} */ buffer) =>
    buffer.alwaysLive ? 'always' : hasSteps ? `steps ${buffer.firstStep ?? 0}–${buffer.lastStep ?? 0}` : '';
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
          value: (buffer) => (isOfTile ? bytesOn(buffer, place) : undefined),
          format: format.bytes,
          bar: true,
          sorted: true,
        },
        { title: 'In all', value: (buffer) => buffer.bytes, format: format.bytes, bar: !isOfTile, sorted: true },
      ],
      { href: ({ op }) => (op && profile.has.ops ? linkTo('ops', profile, { op }) : undefined), page: 25 },
    );
  const title = hasSteps ? `Live${placeName(place)} at ${stepName(compilation, step)}` : `Buffers${placeName(place)}`;
  return tableCard(title, [['All', list]], address);
}

/**
 * @param {Tiles} tiles @param {Compilation['target']} target @param {PageContext} context
 * @param {(tile: number) => void} select
 */
function tilesCard(tiles, target, { profile, address }, select) {
  /** @type {[string, number[] | undefined, (value: number) => string, number?][]} */
  const candidates = [
    ['As placed', tiles.withGaps, format.bytes, target?.bytesPerTile],
    ['Always live', tiles.alwaysLive, format.bytes],
    ['Cycles', tiles.computeCycles, format.count],
  ];
  const layers = candidates.flatMap(([label, values, text, limit]) =>
    values ? [{ label, values, format: text, limit: limit || undefined }] : [],
  );
  const map = heatMap(tiles.withGaps.length, target?.tilesPerIPU || tiles.withGaps.length, select);
  const labels = layers.map(({ label }) => label);
  const choice = segments(labels, address, 'colour', (index) => map.show(layers[index]));
  return { root: card(format.labelled('Tiles', profile), [choice], map.root), mark: map.mark };
}

/**
 * The tile that the address names, or else the fullest. There is none for "all", or for a step alone.
 * @param {Tiles | undefined} tiles @param {Address} address
 */
function chosenTile(tiles, address) {
  const asked = address.number('tile') ?? -1;
  if (tiles?.withGaps[asked] !== undefined) return asked;
  const isOfAll = address.get('tile') === 'all' || (address.get('step') && !address.get('tile'));
  return tiles && !isOfAll ? positionOfLargest(tiles.withGaps) : undefined;
}

/** @param {Compilation} compilation @param {PageContext} context */
export function compiledMemory(compilation, context) {
  const { profile, address } = context;
  const { tiles, target, buffers, memorySpaces = [] } = compilation;
  const spaces = memorySpaces.filter(({ name }) => buffers?.some((buffer) => buffer.space === name));
  const [liveness, tensors] = [box(''), box('')];
  const map = tiles && tilesCard(tiles, target, context, (tile) => choose({ tile, step: undefined }));
  const hasChart = stepCount(compilation) > 1 && liveBytes(compilation, {}).categories.length > 0;
  const isStep = (/** @type {number | undefined} */ step) =>
    Number.isInteger(step) && Number(step) >= 0 && Number(step) < stepCount(compilation);

  /** @param {import('viewer/address.js').Changes} changes */
  function choose(changes) {
    address.push(changes);
    draw();
  }

  function draw() {
    const tile = chosenTile(tiles, address);
    const overflowing = spaces.find(({ peak, capacity = Infinity }) => peak > capacity);
    const space = spaces.find(({ name }) => name === address.get('space')) ?? overflowing ?? spaces[0];
    const place = { tile, space };
    const peakStep =
      tiles?.peakStep?.[tile ?? -1] ?? space?.peakStep ?? positionOfLargest(liveBytes(compilation, place).totals);
    const step = isStep(address.number('step')) ? Number(address.get('step')) : peakStep;
    map?.mark(tile ?? -1);
    const others = spaces
      .filter((each) => each !== space)
      .map(({ name }) => button(name, () => choose({ space: name, step: undefined })));
    const controls = [
      tile !== undefined && button('All tiles', () => choose({ tile: 'all', step: undefined })),
      ...others,
    ];
    const select = (/** @type {number} */ clicked) => choose({ tile: tile ?? (tiles && 'all'), step: clicked });
    fill(liveness);
    resetCharts();
    const title = format.labelled(`Liveness${placeName(place)}`, profile);
    fill(
      liveness,
      hasChart
        ? card(title, controls, livenessChart(compilation, place, step, select))
        : others.length > 0 && box('toolbar', 'Show', ...others),
    );
    fill(
      tensors,
      buffers ? tensorCard(compilation, place, step, context) : hint('The report does not list its buffers.'),
    );
  }

  draw();
  return [
    ifMissing(
      'tile',
      address.get('tile'),
      address.get('tile') === 'all' || tiles?.withGaps[address.number('tile') ?? -1] !== undefined,
    ),
    ifMissing('step', address.get('step'), isStep(address.number('step'))),
    overflowNotice(compilation, profile),
    tiles ? tileFigures(tiles, target?.bytesPerTile, profile) : null,
    remediesCard(compilation, profile),
    spacesCard(compilation, profile),
    map ? box('columns top', map.root, hasChart && liveness) : liveness,
    tensors,
  ];
}
