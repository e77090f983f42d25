// Where the rows of the timeline are: each whole device, then its streams and the host's threads, the busiest first.

/** @typedef {import('viewer/timeline/events.js').Events} Events */

export const GUTTER = 176;
export const RULER = 26;
export const ROW = 19;
export const DEVICE_ROW = 36;
const LEAST_TRACK = 28;
const TRACK_PADDING = 8;

/** Below the ruler, and before scrolling. @param {Events} events @param {Set<number>} collapsed */
export function layOut({ data, stepTrack }, collapsed) {
  /** @param {number} track */
  function tier(track) {
    const { onDevice, name } = data.tracks[track];
    if (onDevice && data.devices.length > 0) return 0;
    return track === stepTrack ? 1 : name.endsWith(' Python') ? 3 : 2;
  }
  const order = [...data.tracks.keys()].filter((track) => data.tracks[track].rows > 0);
  order.sort((a, b) => tier(a) - tier(b) || data.tracks[b].busy - data.tracks[a].busy);
  let bottom = data.devices.length * DEVICE_ROW;
  return order.map((track) => {
    const rows = collapsed.has(track) ? 1 : data.tracks[track].rows;
    const top = bottom;
    bottom += Math.max(rows * ROW, LEAST_TRACK) + TRACK_PADDING;
    return { track, rows, top, bottom, firstRow: top + TRACK_PADDING / 2 };
  });
}
