// A square for each tile, in a block for each chip.
import { box, element, fill } from 'viewer/dom.js';
import { count, largest } from 'viewer/format.js';
import { beginDrawing, colour, heatRamp } from 'viewer/theme.js';

/** @typedef {{ values: number[], format: (value: number) => string, limit?: number }} Layer */

const LABEL_HEIGHT = 20;

/** @param {number} tiles @param {number} tilesPerChip @param {(tile: number) => void} select */
export function heatMap(tiles, tilesPerChip, select) {
  const canvas = element('canvas', {
    className: 'heat-map',
    tabIndex: 0,
    role: 'img',
    ariaLabel: 'Tiles; the arrow keys choose one',
  });
  const [legend, reading] = [box('legend'), box('reading')];
  const chips = Math.ceil(tiles / tilesPerChip);
  const columns = Math.min(tilesPerChip, 2 ** Math.ceil(Math.log2(Math.sqrt(2 * tiles))));
  const rows = Math.ceil(tilesPerChip / columns);
  /** @type {Layer} */
  let layer;
  let selected = -1;
  const size = () => Math.min(canvas.clientWidth / columns, 44);
  const labelHeight = chips > 1 ? LABEL_HEIGHT : 0;
  const chipHeight = () => labelHeight + rows * size();

  /** @param {number} tile */
  function corner(tile) {
    const within = tile % tilesPerChip;
    return [
      (within % columns) * size(),
      Math.floor(tile / tilesPerChip) * chipHeight() + labelHeight + Math.floor(within / columns) * size(),
    ];
  }

  /** @param {MouseEvent} event */
  function tileAt({ offsetX, offsetY }) {
    const [column, row] = [offsetX, (offsetY % chipHeight()) - labelHeight].map((offset) =>
      Math.floor(offset / size()),
    );
    const within = row * columns + column;
    const tile = Math.floor(offsetY / chipHeight()) * tilesPerChip + within;
    return row >= 0 && column < columns && within < tilesPerChip && tile < tiles ? tile : -1;
  }

  /** @param {number} tile */
  function read(tile) {
    const chip = chips > 1 ? ` on IPU ${Math.floor(tile / tilesPerChip)}` : '';
    fill(reading, tile >= 0 && `Tile ${count(tile)}${chip}: ${layer.format(layer.values[tile])}`);
  }

  function draw() {
    canvas.style.height = `${chips * chipHeight()}px`;
    const { pen } = beginDrawing(canvas);
    const ramp = heatRamp();
    pen.fillStyle = colour('muted');
    for (let chip = 0; chips > 1 && chip < chips; chip += 1) pen.fillText(`IPU ${chip}`, 0, chip * chipHeight() + 12);
    const { values, limit = Infinity } = layer;
    const [least, most] = [-largest(values.map((value) => -value)), largest(values)];
    const [side, over] = [size(), colour('bad')];
    const corners = values.map((_, tile) => corner(tile));
    values.forEach((value, tile) => {
      pen.fillStyle = value > limit ? over : `rgb(${ramp(most > least ? (value - least) / (most - least) : 0.5)})`;
      pen.fillRect(corners[tile][0], corners[tile][1], side - (side > 5 ? 1 : 0), side - (side > 5 ? 1 : 0));
    });
    if (selected >= 0) {
      for (const [inset, name] of /** @type {const} */ ([
        [0.5, 'text'],
        [2, 'card'],
      ])) {
        pen.strokeStyle = colour(name);
        pen.lineWidth = 1.5;
        pen.strokeRect(
          corners[selected][0] + inset,
          corners[selected][1] + inset,
          side - 1 - 2 * inset,
          side - 1 - 2 * inset,
        );
      }
    }
    fill(
      legend,
      layer.format(least),
      box('ramp'),
      layer.format(most),
      most > limit && box('over', 'over capacity'),
      reading,
    );
    read(selected);
  }

  canvas.onmousemove = (event) => read(tileAt(event));
  canvas.onmouseleave = () => read(selected);
  canvas.onclick = (event) => tileAt(event) >= 0 && select(tileAt(event));
  canvas.onkeydown = (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (!move) return;
    event.preventDefault();
    select(Math.min(Math.max(selected + move, 0), tiles - 1));
  };
  const root = box('', canvas, legend);
  // In the next frame, because drawing changes the size that is observed.
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(root);
  return {
    root,
    /** @param {Layer} shown */
    show(shown) {
      layer = shown;
      draw();
    },
    /** @param {number} tile */
    mark(tile) {
      selected = tile;
      draw();
    },
  };
}
