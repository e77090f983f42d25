// Light and dark. The colours are in theme.css; canvases read them from there.

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

/** @param {string} name */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** @param {number} index */
export const seriesColour = (index) => colour(`series-${index % 8}`);

export const isDark = () => document.documentElement.dataset.theme === 'dark';

/** @param {boolean} dark */
function apply(dark) {
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
}

/** Follows the system. Returns a function that switches to the other theme. @param {() => void} redraw */
export function startTheme(redraw) {
  apply(systemIsDark.matches);
  systemIsDark.onchange = () => {
    apply(systemIsDark.matches);
    redraw();
  };
  return () => {
    apply(!isDark());
    redraw();
  };
}

/** Sizes a canvas for sharp drawing in CSS pixels. @param {HTMLCanvasElement} canvas */
export function beginDrawing(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${colour('font')}`;
  pen.textBaseline = 'middle';
  return { pen, width, height };
}
