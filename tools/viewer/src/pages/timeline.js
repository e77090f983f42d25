// Every event by thread and stream.
import { go } from 'viewer/address.js';
import { ask } from 'viewer/api.js';
import { box, button, card, detailsPanel, facts, fill, hint, searchBox } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { gapsCard } from 'viewer/timeline/gaps.js';
import { TimelineSource } from 'viewer/timeline/source.js';
import { Viewport } from 'viewer/timeline/viewport.js';

const HELP =
  'Scroll, or W and S, to zoom. Shift and drag, or A and D, to pan. Drag to measure. Click an event for its details.';
const SETTLE_MILLISECONDS = 200;

/** Joins the canvas, the events and the address. */
class TimelineView {
  /** @param {TimelineSource} source @param {PageContext} context */
  constructor(source, { profile, address }) {
    this.source = source;
    this.profile = profile;
    this.address = address;
    this.viewport = new Viewport(source.events, profile);
    this.status = box('status');
    this.readout = box('');
    this.panel = detailsPanel(() => this.select(-1));
    this.timer = 0;
    this.latestSearch = 0;
  }

  /** From the address. */
  async restore() {
    const { viewport, address, source } = this;
    const [from, to] = [address.number('from') ?? 0, address.number('to') ?? viewport.end];
    viewport.show(from, to - from);
    const isSpecial = source.isSearching || address.get('event');
    if (source.lacks(from, to) || (source.asksServer && isSpecial))
      await source.load(viewport.view.from, viewport.view.to);
    const [start, end] = address.get('measure').split(',').map(Number);
    if (end >= start) viewport.view.measured = [start, end];
    this.showEvents();
    this.showMeasure();
    await this.count();
    viewport.onSelect = (event) => this.select(event);
    viewport.onMove = () => this.moved();
    viewport.onMeasure = () => this.measure(viewport.view.measured);
    const observer = new ResizeObserver(() => {
      observer.disconnect();
      if (viewport.view.selected >= 0) viewport.revealRow(viewport.view.selected);
    });
    observer.observe(viewport.root);
  }

  /** Says what went wrong, where the count would be. @param {Promise<unknown>} work */
  attend(work) {
    work.catch((error) => fill(this.status, String(error.message)));
  }

  moved() {
    const { view, end } = this.viewport;
    const isWhole = view.from === 0 && view.to === end;
    this.address.replaceSoon(isWhole ? { from: '', to: '' } : { from: Math.floor(view.from), to: Math.ceil(view.to) });
    clearTimeout(this.timer);
    if (this.source.lacks(view.from, view.to))
      this.timer = setTimeout(() => this.attend(this.reload()), SETTLE_MILLISECONDS);
  }

  async reload() {
    clearTimeout(this.timer);
    if (await this.source.load(this.viewport.view.from, this.viewport.view.to)) this.showEvents();
  }

  /** After the events or the selection have changed. */
  showEvents() {
    const { viewport, profile, source } = this;
    const events = (viewport.events = source.events);
    const event = (viewport.view.selected = events.ids.indexOf(this.address.number('event') ?? -1));
    viewport.redraw();
    if (!source.isSearching) fill(this.status, this.eventCount());
    if (event < 0) return this.panel.hide();
    const { name, kind, facts: known } = events.describe(event);
    const [length, start, end] = [events.data.duration[event], events.starts[event], events.end(event)].map(
      format.exactTimeIn(profile),
    );
    const when = `${length}, from ${start} to ${end}`;
    this.panel.show(
      name,
      [box('badge', kind.replace('_', ' '))],
      facts([[format.labelled('Time', profile), when], ...known]),
    );
  }

  eventCount() {
    const { events, asksServer } = this.source;
    const all = format.plural(events.data.total, 'event');
    if (events.isComplete) return all;
    return `${all}; ${asksServer ? 'zoom in to see the shortest' : 'this file holds a sample'}`;
  }

  /** @param {number} event -1 for none. */
  select(event) {
    this.address.push({ event: this.source.events.ids[event] });
    this.showEvents();
  }

  /** @param {[number, number] | undefined} measured */
  measure(measured) {
    this.viewport.view.measured = measured;
    this.address.push({ measure: measured?.join() });
    this.showMeasure();
  }

  showMeasure() {
    const { measured } = this.viewport.view;
    this.viewport.redraw();
    if (!measured) return fill(this.readout, hint(HELP));
    const [length, from, to] = [measured[1] - measured[0], ...measured].map(format.exactTimeIn(this.profile));
    const clear = button('Clear', () => this.measure(undefined));
    fill(this.readout, box('toolbar measure', `Measured: ${length}, from ${from} to ${to}`, clear));
  }

  /** @param {IdleGap} gap */
  showGap({ start, end }) {
    this.measure([start, end]);
    this.viewport.showAround(start, end - start);
    this.viewport.root.scrollTop = 0;
    scrollTo(0, 0);
  }

  async count() {
    const own = (this.latestSearch += 1);
    const { source } = this;
    if (!source.isSearching) return fill(this.status, this.eventCount());
    const { count } = await source.find(1);
    const where =
      source.events.isComplete || source.asksServer ? '' : ' in this file’s sample; tilecheck serve searches all';
    if (own === this.latestSearch)
      fill(this.status, `${format.count(count)} found${where}${count ? '; Enter goes to the next' : ''}`);
  }

  /** @param {string} text */
  search(text) {
    this.address.replace({ search: text });
    this.source.mark();
    this.viewport.redraw();
    if (!this.source.asksServer) return this.attend(this.count());
    fill(this.status, 'Searching…');
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.attend(Promise.all([this.count(), this.reload()])), SETTLE_MILLISECONDS);
  }

  /** Goes to the next match, or the one before. The keys then move the view. @param {1 | -1} step */
  async goToMatch(step) {
    const { source, viewport } = this;
    if (!source.isSearching) return;
    viewport.canvas.focus({ preventScroll: true });
    clearTimeout(this.timer);
    this.latestSearch += 1;
    const { count, next } = await source.find(step);
    if (!next) return fill(this.status, '0 found');
    this.address.push({ event: next.id });
    viewport.showAround(next.start, next.duration);
    if (source.asksServer) await this.reload();
    this.showEvents();
    if (viewport.view.selected >= 0) viewport.revealRow(viewport.view.selected);
    fill(this.status, `${format.count(next.position + 1)} of ${format.count(count)} found`);
  }
}

/** @type {Page} */
export const timeline = {
  id: 'timeline',
  title: 'Timeline',
  suits: (profile) => profile.has.events,
  async render(context) {
    const { profile, address } = context;
    const [source, idle] = await Promise.all([TimelineSource.open(context), ask('idle', profile)]);
    const view = new TimelineView(source, context);
    const { viewport } = view;
    await view.restore();

    const search = searchBox(address.get('search'), (text) => view.search(text));
    /** @param {KeyboardEvent} key */
    const onEnter = (key) => key.key === 'Enter' && view.attend(view.goToMatch(key.shiftKey ? -1 : 1));
    for (const target of [search, viewport.canvas])
      target.addEventListener('keydown', (key) => onEnter(/** @type {KeyboardEvent} */ (key)));
    const zoom = box(
      'segments',
      button('+', () => viewport.zoom(0.5), 'Zoom in'),
      button('−', () => viewport.zoom(2), 'Zoom out'),
      button('Fit', () => viewport.show(0, viewport.end)),
    );
    const only = address.get('only');
    const matches = box(
      'segments',
      button('‹', () => view.attend(view.goToMatch(-1)), 'Previous match'),
      button('›', () => view.attend(view.goToMatch(1)), 'Next match'),
    );
    const narrowed =
      only &&
      box(
        'toolbar measure',
        `Marked: ${only}`,
        button('Clear', () => go(address.with({ only: '' })), 'Clear the mark'),
      );
    return [
      card(
        format.labelled('Timeline', profile),
        [view.status, zoom, search, matches],
        viewport.root,
        narrowed,
        view.readout,
      ),
      ...idle.map((device) => gapsCard(device, address, (gap) => view.showGap(gap))),
      view.panel.root,
    ];
  },
};
