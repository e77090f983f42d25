// The events of a timeline, filed by track and row so that any moment can be found by bisection.

export class Events {
  /** @param {TimelineWindow} data */
  constructor(data) {
    this.data = data;
    this.starts = new Float64Array(data.startChange.length);
    /** The server's number for each event, which is the same in every window. They rise. */
    this.ids = new Uint32Array(this.starts.length);
    /** Events in a row do not overlap, and are in time order. @type {number[][][]} */
    this.rows = data.tracks.map((track) => Array.from({ length: track.rows }, () => []));
    /** The summed duration of each event and those before it in its row, with the unsent ones that they stand for. */
    this.busyUntilEnd = new Float64Array(this.starts.length);
    /** The same sum, of one for each match of the search. Null if there is no search. @type {Uint32Array | null} */
    this.matchesUntilEnd = null;
    /** By description. @type {boolean[]} */
    this.matches = [];
    this.stepTrack = data.track[data.description.findIndex((each) => data.descriptions[each].kind === 'step')];
    let [start, id] = [0, 0];
    data.startChange.forEach((change, event) => {
      this.starts[event] = start += change;
      this.ids[event] = id += data.idChange[event];
      const row = this.rows[data.track[event]][data.row[event]];
      this.busyUntilEnd[event] = (row.length ? this.busyUntilEnd[row[row.length - 1]] : 0) + this.weight(event);
      row.push(event);
    });
  }

  /** Whether it has every event of its window. */
  get isComplete() {
    return this.starts.length === this.data.inWindow;
  }

  /** @param {number} event */
  weight(event) {
    return this.data.duration[event] + this.data.hidden[event];
  }

  /** @param {number} event */
  end(event) {
    return this.starts[event] + this.data.duration[event];
  }

  /** @param {number} event */
  describe(event) {
    return this.data.descriptions[this.data.description[event]];
  }

  /** The position of a row's first event that ends at or after a time. @param {number[]} row @param {number} time */
  firstReaching(row, time, low = 0) {
    let high = row.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.end(row[middle]) < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * The event at a time, or else the nearest within the slack, or -1.
   * @param {number[]} row @param {number} time @param {number} slack
   */
  at(row, time, slack) {
    const position = this.firstReaching(row, time);
    const distance = (/** @type {number} */ event) => Math.max(this.starts[event] - time, time - this.end(event), 0);
    const near = row.slice(Math.max(position - 1, 0), position + 1).filter((event) => distance(event) <= slack);
    return near.sort((a, b) => distance(a) - distance(b))[0] ?? -1;
  }

  /** Marks a search's matches, or clears them. @param {((description: EventDescription) => boolean) | null} test */
  mark(test) {
    this.matches = test ? this.data.descriptions.map(test) : [];
    const sums = (this.matchesUntilEnd = test && new Uint32Array(this.starts.length));
    if (!sums) return;
    for (const row of this.rows.flat()) {
      let sum = 0;
      for (const event of row) sums[event] = sum += Number(this.isMatch(event));
    }
  }

  /** @param {number} event */
  isMatch(event) {
    return this.matches[this.data.description[event]] === true;
  }

  /** In time order. */
  allMatches() {
    const found = [...this.starts.keys()].filter((event) => this.isMatch(event));
    return found.sort((a, b) => this.starts[a] - this.starts[b]);
  }
}
