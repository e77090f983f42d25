import { ask, isStandalone } from 'viewer/api.js';
import { box, card, element, facts, fill, hint, searchBox } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { Events } from 'viewer/timeline/events.js';
import { Viewport } from 'viewer/timeline/viewport.js';

const HELP =
  'Scroll or press W and S to zoom. Drag or press A and D to pan. Click an event for its details, twice to zoom to it.';
const SETTLE_MILLISECONDS = 250;

/** @param {Events} events @param {number} event @param {Profile} profile */
function details(events, event, profile) {
  const { data } = events;
  const time = format.timeIn(profile);
  /** @type {[string, string][]} */
  const lines = data.texts[data.detail[event]].split('\n').map((line) => {
    const [label, ...rest] = line.split('\t');
    return [label, label === 'Stack' ? rest.join(' ').replaceAll(';', '\n') : rest.join(' ')];
  });
  const kind = data.kinds[data.kind[event]].replace('_', ' ');
  const when = `${time(data.duration[event])}, from ${time(events.starts[event])}`;
  return card(events.name(event), [box('badge', kind)], facts([[format.labelled('Time', profile), when], ...lines]));
}

/**
 * The server sends only the longest events of a large trace. Once the view settles, this asks for those in it.
 * @param {Viewport} viewport @param {Profile} profile @param {Record<string, string>} limit @param {() => void} changed
 */
function loadOnDemand(viewport, profile, limit, changed) {
  let timer = 0;
  let loaded = { from: 0, to: viewport.end };
  viewport.onMove = () => {
    clearTimeout(timer);
    const { from, to } = viewport.view;
    const isCovered = from >= loaded.from && to <= loaded.to;
    if (isCovered && (viewport.events.isComplete || 4 * (to - from) > loaded.to - loaded.from)) return;
    const own = (timer = setTimeout(async () => {
      const wanted = { from: Math.floor(from - (to - from) / 2), to: Math.ceil(to + (to - from) / 2) };
      const data = await ask('timeline', profile, { from: String(wanted.from), to: String(wanted.to), ...limit });
      if (own !== timer) return;
      [loaded, viewport.events] = [wanted, new Events(data)];
      viewport.view.selected = -1;
      changed();
    }, SETTLE_MILLISECONDS));
  };
}

/** @type {Page} */
export const timeline = {
  id: 'timeline',
  title: 'Timeline',
  suits: (profile) => profile.has.events,
  async render({ profile, parameters }) {
    const limit = { limit: parameters.get('limit') ?? '' };
    const viewport = new Viewport(new Events(await ask('timeline', profile, limit)), profile.inCycles);
    const [status, panel] = [box('status'), box('')];
    let text = parameters.get('search') ?? '';
    /** @type {number[]} */
    let found = [];

    function refresh() {
      const { events, view } = viewport;
      found = text ? events.search(text) : [];
      const highlighted = (view.highlighted = text ? new Uint8Array(events.starts.length) : null);
      if (highlighted) for (const event of found) highlighted[event] = 1;
      const total = format.count(events.data.inWindow);
      const more = isStandalone ? '; tilecheck serve shows the rest' : '; zoom in for the rest';
      const loaded = events.isComplete
        ? `${total} events`
        : `The longest ${format.count(events.starts.length)} of ${total} events${more}`;
      fill(status, text ? `${format.count(found.length)} found; Enter goes to the next` : loaded);
      viewport.redraw();
    }

    const search = searchBox(text, (typed) => {
      text = typed;
      refresh();
    });
    search.onkeydown = ({ key }) => {
      if (key === 'Enter' && found.length)
        viewport.focus(found[(found.indexOf(viewport.view.selected) + 1) % found.length]);
    };
    viewport.onSelect = (event) => fill(panel, event >= 0 && details(viewport.events, event, profile));
    if (!viewport.events.isComplete && !isStandalone) loadOnDemand(viewport, profile, limit, refresh);
    refresh();
    const zoom = box(
      'segments',
      element('button', { onclick: () => viewport.zoom(0.5), ariaLabel: 'Zoom in' }, '+'),
      element('button', { onclick: () => viewport.zoom(2), ariaLabel: 'Zoom out' }, '−'),
      element('button', { onclick: () => viewport.show(0, viewport.end) }, 'Fit'),
    );
    return [card(format.labelled('Timeline', profile), [status, zoom, search], viewport.canvas, hint(HELP)), panel];
  },
};
