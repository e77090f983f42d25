// The longest times in which a device had nothing to run, and what the host was doing.
import { card, hint } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { table } from 'viewer/table.js';

/** @param {IdleGap} gap */
function hostActivity({ start, end, host, wasQueued }) {
  const calls = host
    .filter(({ time }) => time >= (end - start) / 100)
    .map(({ name, time }) => `${name} (${format.time(time)})`);
  const unrecorded = end - start - format.sum(host, ({ time }) => time);
  if (unrecorded > (end - start) / 2) calls.unshift('mostly in short or unrecorded calls');
  return `${calls.join(', ')}${wasQueued ? '; the next work was queued already' : ''}`;
}

/** @param {Answers['idle'][0]} device @param {Address} address @param {(gap: IdleGap) => void} select */
export function gapsCard({ name, span, idle, gapCount, gaps }, address, select) {
  const title = `Idle gaps of ${name}`;
  if (gaps.length === 0) return card(title, [], hint('It was never idle between its first work and its last.'));
  const { root } = table(
    gaps,
    [
      { title: 'Length', value: (gap) => gap.end - gap.start, format: format.exactTime, bar: true, sorted: true },
      { title: 'From', value: (gap) => gap.start, format: format.exactTime },
      { title: 'To', value: (gap) => gap.end, format: format.exactTime },
      { title: 'What the host was doing', value: hostActivity, wide: true, isProse: true },
      { title: 'Ended by', value: (gap) => gap.next },
    ],
    { select, selected: gaps.find(({ start, end }) => address.get('measure') === `${start},${end}`), page: 10 },
  );
  const share = `${format.percent(idle / span)} of the time from its first work to its last`;
  return card(title, [hint(`${format.time(idle)} in ${format.plural(gapCount, 'gap')}: ${share}`)], root);
}
