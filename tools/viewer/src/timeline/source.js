// Holds the events in view, and searches all of them. Of a large trace the server sends a sample, and more on zooming.
import { ask, isStandalone } from 'viewer/api.js';
import { holdsEveryWord } from 'viewer/names.js';
import { Events } from 'viewer/timeline/events.js';

export class TimelineSource {
  /** @param {PageContext} context */
  static async open({ profile, address }) {
    const data = await ask('timeline', profile, { limit: address.get('limit') });
    return new TimelineSource(profile, address, new Events(data));
  }

  /** @param {Profile} profile @param {Address} address @param {Events} events Of the whole trace. */
  constructor(profile, address, events) {
    this.profile = profile;
    this.address = address;
    this.events = events;
    this.asksServer = !events.isComplete && !isStandalone;
    this.loaded = { from: 0, to: events.data.end };
    this.latestLoad = 0;
    this.mark();
  }

  get query() {
    return { search: this.address.get('search').trim(), only: this.address.get('only') };
  }

  get isSearching() {
    return Boolean(this.query.search || this.query.only);
  }

  /** The server's test is the same. */
  mark() {
    const { search, only } = this.query;
    const holdsWords = holdsEveryWord(search);
    /** @param {EventDescription} description */
    const test = ({ name, group, facts }) =>
      (!only || only === name || only === group) && holdsWords([name, ...facts.map(([, fact]) => fact)].join(' '));
    this.events.mark(this.isSearching ? test : null);
  }

  /** Whether the events held are too few for a view of this window. @param {number} from @param {number} to */
  lacks(from, to) {
    const { loaded } = this;
    const isCovered = from >= loaded.from && to <= loaded.to;
    return this.asksServer && !(isCovered && (this.events.isComplete || 4 * (to - from) > loaded.to - loaded.from));
  }

  /** With a margin on each side. False if a later call has taken over. @param {number} from @param {number} to */
  async load(from, to) {
    const own = (this.latestLoad += 1);
    const wanted = { from: Math.floor(from - (to - from) / 2), to: Math.ceil(to + (to - from) / 2) };
    const { address } = this;
    const window = { from: String(wanted.from), to: String(wanted.to), limit: address.get('limit') };
    const data = await ask('timeline', this.profile, { ...window, ...this.query, event: address.get('event') });
    if (own !== this.latestLoad) return false;
    [this.loaded, this.events] = [wanted, new Events(data)];
    this.mark();
    return true;
  }

  /**
   * How many events match, and the one after or before the selected one.
   * @param {1 | -1} step @returns {Promise<Answers['match']>}
   */
  async find(step) {
    const selected = this.address.get('event');
    if (this.asksServer) return ask('match', this.profile, { ...this.query, event: selected, step: String(step) });
    const { ids, starts, data } = this.events;
    const found = this.events.allMatches();
    if (found.length === 0) return { count: 0 };
    const current = found.findIndex((event) => String(ids[event]) === selected);
    const position = current < 0 ? (step > 0 ? 0 : found.length - 1) : (current + step + found.length) % found.length;
    const event = found[position];
    return {
      count: found.length,
      next: { position, id: ids[event], start: starts[event], duration: data.duration[event] },
    };
  }
}
