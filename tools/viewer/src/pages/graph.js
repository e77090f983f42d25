// The op graph, folded by module and coloured by a metric.
import { go } from 'viewer/address.js';
import { hasSavedComparison, isStandalone } from 'viewer/api.js';
import { box, button, card, element, fill, hint, ifMissing, menu, searchBox } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { MARK_COLOURS } from 'viewer/graph/painter.js';
import { Scene } from 'viewer/graph/scene.js';
import { loadSubject } from 'viewer/graph/subject.js';
import { reportLabels } from 'viewer/names.js';

/** @typedef {import('viewer/graph/subject.js').Subject} Subject */

const HELP = 'Double-click a box to open it. Drag or scroll to move; Ctrl and scroll, or W and S, to zoom.';
// In another graph, these mean nothing.
const ANOTHER_GRAPH = { at: '', op: '', box: '' };

/** @param {Subject} subject @param {Address} address */
function passControls({ passes, pass }, address) {
  if (passes.length === 0) return [];
  const position = pass ? passes.indexOf(pass) : passes.length;
  const open = (/** @type {number} */ index) =>
    go(address.with({ ...ANOTHER_GRAPH, against: '', pass: passes[index]?.name }));
  const names = [...passes.map(({ name }, index) => `${index + 1}. After ${name}`), 'After all passes'];
  const [back, forward] = [
    button('‹', () => open(position - 1), 'Previous pass'),
    button('›', () => open(position + 1), 'Next pass'),
  ];
  [back.disabled, forward.disabled] = [position === 0, position === passes.length];
  return [box('stepper', back, menu('Pass', names, position, open), forward)];
}

/** @param {PageContext} context */
function overlayMenu({ profile, profiles, address }) {
  // A saved comparison goes one way, from its first report to its last.
  const canOverlay = !isStandalone || (hasSavedComparison && profile === profiles.at(-1));
  const others = profiles.filter((other) => canOverlay && other !== profile && other.has.graph);
  const labels = reportLabels(profiles);
  const names = ['No overlay', ...others.map((other) => `Changes since ${labels[profiles.indexOf(other)]}`)];
  const chosen = 1 + others.findIndex(({ name }) => name === address.get('against'));
  return (
    others.length > 0 &&
    menu('Overlay', names, chosen, (index) =>
      go(address.with({ ...ANOTHER_GRAPH, pass: '', against: others[index - 1]?.name })),
    )
  );
}

/** @param {Scene} scene @param {Subject} subject */
function legendOf({ looks }, { metric, earlierMetric, isOverlay }) {
  /** @param {string} text @param {string} shade @param {string} className */
  function key(text, shade, className) {
    const node = element('span', { className: `key ${className}` }, text);
    node.style.setProperty('--shade', `var(--${shade})`);
    return node;
  }
  const marks = isOverlay ? Object.entries(MARK_COLOURS).map(([mark, shade]) => key(mark, shade, mark)) : [];
  if (earlierMetric) return [...marks, key('worse', 'bad', 'filled'), key('better', 'good', 'filled')];
  return metric && looks.largest ? ['0', box('ramp'), metric.format(looks.largest)] : marks;
}

/** @type {Page} */
export const graph = {
  id: 'graph',
  title: 'Graph',
  suits: (profile) => profile.has.graph,
  async render(context) {
    const { profile, address } = context;
    const subject = await loadSubject(context);
    const scene = new Scene(subject, context);
    const { stage } = scene;
    const legend = box('legend');
    scene.onArranged = () => fill(legend, ...legendOf(scene, subject), box('reading muted', HELP));
    let hasStarted = false;
    new ResizeObserver(() => {
      if (!stage.canvas.isConnected) return;
      if (hasStarted) stage.redraw();
      else scene.start();
      hasStarted = true;
    }).observe(stage.canvas);
    stage.canvas.ariaBusy = 'true';

    const names = subject.metrics.map((metric) => metric.name);
    const colourBy = (/** @type {number} */ index) => go(address.with({ colour: names[index] }));
    const search = searchBox(address.get('search'), (text) => {
      address.replace({ search: text, op: '', box: '' });
      scene.selected = undefined;
      scene.drawSide();
    });
    const refold = (/** @type {string} */ folding) => () =>
      go(address.with({ ...ANOTHER_GRAPH, folding, toggled: [] }));
    const view = box(
      'segments overlaid',
      button('+', () => stage.zoom(1.5), 'Zoom in'),
      button('−', () => stage.zoom(1 / 1.5), 'Zoom out'),
      button('Fit', () => stage.fit()),
      button('Open all', refold('open')),
      button('Fold all', refold('closed')),
    );
    const controls = [
      ...passControls(subject, address),
      overlayMenu(context),
      subject.metric && menu('Colour', names, names.indexOf(subject.metric.name), colourBy),
      search,
    ];
    return [
      ifMissing('op', address.get('op'), scene.selected),
      subject.graph.links.length === 0 && subject.graph.ops.length > 1
        ? hint('The report does not say which tensors join these ops, so they are in the order in which they run.')
        : null,
      ifMissing('pass', address.get('pass'), subject.pass),
      card(
        format.labelled('Graph', profile),
        controls,
        box('with-side', box('stage', stage.canvas, view), scene.side),
        legend,
      ),
    ];
  },
};
