// Draws the boxes that are in view. What would be too small to see is left out, so a frame costs no more than a screen.
import { HEADING } from 'viewer/graph/layout.js';
import { beginDrawing, colour } from 'viewer/theme.js';

/** @typedef {import('viewer/graph/tree.js').Box} Box */
/** @typedef {{ x: number, y: number, scale: number }} Camera The point at the middle of the canvas. */
/** @typedef {{ note: string, fill?: number[], mark?: import('viewer/graph/model.js').Mark }} Look */

const LEAST_SCALE_FOR_TEXT = 0.4;
const LEAST_SCALE_FOR_LINES = 0.12;
const LEAST_OPEN_PIXELS = 6;
export const MARK_COLOURS = { added: 'series-3', removed: 'muted', changed: 'series-1' };
const MARK_SIGNS = { added: '+ ', removed: '− ', changed: '' };

/** Cuts from the middle, as names differ at both ends. @param {string} text @param {number} room In pixels. */
function fitted(text, room) {
  const most = Math.floor(room / 6.4);
  const start = Math.floor(most / 3);
  return text.length > most ? `${text.slice(0, start)}…${text.slice(start + 1 - most)}` : text;
}

/** @param {number[]} fill */
const isDarkFill = ([red, green, blue]) => 0.3 * red + 0.59 * green + 0.11 * blue < 140;

class Frame {
  /**
   * @param {HTMLCanvasElement} canvas @param {Camera} camera
   * @param {(box: Box) => Look} lookOf @param {Set<Box>} outlined
   */
  constructor(canvas, camera, lookOf, outlined) {
    const { pen, width, height } = beginDrawing(canvas);
    const { scale } = camera;
    this.pen = pen;
    this.scale = scale;
    this.lookOf = lookOf;
    this.outlined = outlined;
    this.seen = {
      x: camera.x - width / 2 / scale,
      y: camera.y - height / 2 / scale,
      width: width / scale,
      height: height / scale,
    };
    const names = [
      'text',
      'muted',
      'faint',
      'card',
      'stripe',
      'inert',
      'accent',
      'font',
      ...Object.values(MARK_COLOURS),
    ];
    this.theme = Object.fromEntries(names.map((name) => [name, colour(name)]));
    pen.scale(scale, scale);
    pen.translate(-this.seen.x, -this.seen.y);
  }

  /** @param {Box} box @param {number} left Of its parent. @param {number} top */
  draw(box, left, top) {
    const { seen, scale } = this;
    const { width, height } = box.frame;
    const [x, y] = [left + box.frame.x, top + box.frame.y];
    if (x > seen.x + seen.width || y > seen.y + seen.height || x + width < seen.x || y + height < seen.y) return;
    const showsChildren = box.isOpen && (!box.parent || height * scale > LEAST_OPEN_PIXELS);
    if (box.parent) this.drawShape(box, x, y, showsChildren);
    if (!showsChildren) return;
    if (scale > LEAST_SCALE_FOR_LINES) this.drawLines(box.lines, x, y);
    for (const child of box.children) this.draw(child, x, y);
  }

  /** @param {Box} box @param {number} x @param {number} y @param {boolean} isOpen */
  drawShape(box, x, y, isOpen) {
    const { pen, theme, scale } = this;
    const { width, height } = box.frame;
    const look = this.lookOf(box);
    const fill = isOpen ? undefined : look.fill;
    pen.fillStyle = fill
      ? `rgb(${fill})`
      : theme[isOpen ? (box.path().length % 2 ? 'card' : 'stripe') : box.kind === 'tensor' ? 'inert' : 'card'];
    const isOutlined = this.outlined.has(box);
    if (scale < LEAST_SCALE_FOR_LINES && !isOpen && !isOutlined && !look.mark) return pen.fillRect(x, y, width, height);
    pen.strokeStyle = theme[isOutlined ? 'accent' : look.mark && !isOpen ? MARK_COLOURS[look.mark] : 'faint'];
    pen.lineWidth = (isOutlined ? 3.5 : look.mark && !isOpen ? 2.5 : 1) / Math.min(Math.sqrt(scale), 1);
    pen.setLineDash(look.mark === 'removed' || box.kind === 'source' ? [5, 3] : []);
    pen.beginPath();
    pen.roundRect(x, y, width, height, box.kind === 'tensor' ? height / 2 : box.kind === 'group' ? 9 : 3);
    pen.fill();
    pen.stroke();
    pen.setLineDash([]);
    if (scale > LEAST_SCALE_FOR_TEXT) this.drawText(box, look, fill, x, y);
  }

  /** @param {Box} box @param {Look} look @param {number[] | undefined} fill @param {number} x @param {number} y */
  drawText(box, look, fill, x, y) {
    const { pen, theme } = this;
    const room = box.frame.width - 18;
    const ink = fill && (isDarkFill(fill) ? '#ffffff' : '#101620');
    const handle = box.children.length ? (box.isOpen ? '▾ ' : '▸ ') : '';
    const label = handle + (look.mark ? MARK_SIGNS[look.mark] : '') + fitted(box.label, room - (handle ? 14 : 0));
    const isSmall = box.frame.height < HEADING;
    pen.font = `${isSmall ? '' : '600 '}11px ${theme.font}`;
    pen.fillStyle = ink ?? theme.text;
    pen.fillText(label, x + 9, y + 11.5, room);
    if (isSmall) return;
    pen.font = `11px ${theme.font}`;
    pen.fillStyle = ink ?? theme.muted;
    pen.fillText(fitted(look.note, 1.15 * room), x + 9, y + 25.5, room);
  }

  /** @param {Box['lines']} lines @param {number} x @param {number} y */
  drawLines(lines, x, y) {
    const { pen } = this;
    pen.strokeStyle = this.theme.muted;
    pen.lineWidth = 1;
    pen.beginPath();
    for (const line of lines) {
      const [last, end] = line.slice(-2);
      pen.moveTo(x + line[0].x, y + line[0].y);
      line.slice(1, -1).forEach((bend, index) => {
        const next = line[index + 2];
        pen.quadraticCurveTo(x + bend.x, y + bend.y, x + (bend.x + next.x) / 2, y + (bend.y + next.y) / 2);
      });
      pen.lineTo(x + end.x, y + end.y);
      const angle = Math.atan2(last.y - end.y, last.x - end.x);
      for (const barb of [angle - 0.5, angle + 0.5]) {
        pen.moveTo(x + end.x, y + end.y);
        pen.lineTo(x + end.x + 5 * Math.cos(barb), y + end.y + 5 * Math.sin(barb));
      }
    }
    pen.stroke();
  }
}

/**
 * @param {HTMLCanvasElement} canvas @param {Box} root @param {Camera} camera
 * @param {(box: Box) => Look} lookOf @param {Set<Box>} outlined
 */
export function paintGraph(canvas, root, camera, lookOf, outlined) {
  new Frame(canvas, camera, lookOf, outlined).draw(root, 0, 0);
}
