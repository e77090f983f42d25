// The events of a timeline, filed by track and row so that any moment can be found by bisection.

export class Events {
  /** @param {TimelineWindow} data */
  constructor(data) {
    this.data = data;
    this.starts = new Float64Array(data.startChange.length);
    /** Events in a row do not overlap, and are in time order. @type {number[][][]} */
    this.rows = data.tracks.map((track) => Array.from({ length: track.rows }, () => []));
    /** The summed duration of each event and those before it in its row. */
    this.busyUntilEnd = new Float64Array(this.starts.length);
    this.stepTrack = data.track[data.kind.indexOf(data.kinds.indexOf('step'))];
    let start = 0;
    data.startChange.forEach((change, event) => {
      this.starts[event] = start += change;
      const row = this.rows[data.track[event]][data.row[event]];
      this.busyUntilEnd[event] = (row.length ? this.busyUntilEnd[row[row.length - 1]] : 0) + data.duration[event];
      row.push(event);
    });
  }

  get isComplete() {
    return this.starts.length === this.data.inWindow;
  }

  /** @param {number} event */
  end(event) {
    return this.starts[event] + this.data.duration[event];
  }

  /** @param {number} event */
  name(event) {
    return this.data.texts[this.data.name[event]];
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

  /** The events whose name or details hold the text, in time order. @param {string} text */
  search(text) {
    const matches = this.data.texts.map((each) => each.toLowerCase().includes(text.toLowerCase()));
    const found = [];
    for (let event = 0; event < this.starts.length; event += 1) {
      if (matches[this.data.name[event]] || matches[this.data.detail[event]]) found.push(event);
    }
    return found.sort((a, b) => this.starts[a] - this.starts[b]);
  }
}
