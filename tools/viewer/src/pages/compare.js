// Two reports side by side, as `tilecheck diff` sees them.
import { go, linkTo } from 'viewer/address.js';
import { ask, hasSavedComparison, isStandalone } from 'viewer/api.js';
import { counterparts, usualPair } from 'viewer/compare/pair.js';
import { comparisonView, fixedHeading } from 'viewer/compare/view.js';
import { box, button, menu, notice, withLabel } from 'viewer/dom.js';
import { reportLabels } from 'viewer/names.js';

/** @type {Page} */
export const compare = {
  id: 'compare',
  title: 'Compare',
  suits: (profile, profiles) => !isStandalone && counterparts(profile, profiles).length > 0,
  opensByLink: (address) => !isStandalone && Boolean(address.get('before') && address.get('after')),
  async render({ profile, profiles, address }) {
    const usual = usualPair(profile, profiles);
    const [before, after] = ['before', 'after'].map((key, side) => {
      const name = address.get(key) || usual[side].name;
      const found = profiles.find((each) => each.name === name);
      if (!found) throw new Error(`The report “${name}” was not found. Serve it by the same path to follow this link.`);
      return found;
    });
    address.replace({ before: before.name, after: after.name });
    const diff = await ask('compare', undefined, { before: before.name, after: after.name });

    /** @param {Profile} first @param {Profile} second */
    const open = (first, second) => go(linkTo('compare', second, { before: first.name, after: second.name }));
    const names = reportLabels(profiles).map((label, index) => `${label} (${profiles[index].figures})`);
    const pickers = box(
      'toolbar',
      withLabel(
        'Before',
        menu('Before', names, profiles.indexOf(before), (index) => open(profiles[index], after)),
      ),
      button('Swap', () => open(after, before)),
      withLabel(
        'After',
        menu('After', names, profiles.indexOf(after), (index) => open(before, profiles[index])),
      ),
    );
    const areRanks = before !== after && before.job !== undefined && before.job === after.job;
    return [
      areRanks ? notice('These are two ranks of one job, not a before and an after.') : null,
      ...comparisonView(diff, { before, after }, address, pickers),
    ];
  },
};

/** The comparison that `diff --html` saved. @type {PageApart} */
export const savedComparison = {
  id: 'compare',
  title: 'Compare',
  suits: () => hasSavedComparison,
  async render({ profiles }, address) {
    const diff = await ask('compare');
    // The report of a folder has a profile for each rank.
    const find = (/** @type {string} */ side) =>
      profiles.find(({ name }) => name === side || name.startsWith(`${side}/`));
    return comparisonView(diff, { before: find(diff.before), after: find(diff.after) }, address, fixedHeading(diff));
  },
};
