// The frame around the pages.
import { Address, go, link, linkTo } from 'viewer/address.js';
import { ask, hasSavedComparison } from 'viewer/api.js';
import { resetCharts } from 'viewer/charts.js';
import { anchor, box, card, element, fill, hint, menu, notice } from 'viewer/dom.js';
import { reportLabels } from 'viewer/names.js';
import { pages, pagesApart } from 'viewer/pages/index.js';
import { isDark, startTheme } from 'viewer/theme.js';

const bar = element('header', { className: 'top' });
const content = element('main');
document.body.append(bar, content);

/** @type {Catalog | undefined} */
let known;
let address = new Address();
const switchTheme = startTheme(() => {
  address.flush();
  show({ keepsScroll: true });
});

/** @param {Catalog} catalog @param {Profile | undefined} profile @param {Page | PageApart | undefined} current */
function drawBar(catalog, profile, current) {
  const { profiles } = catalog;
  const labels = reportLabels(profiles);
  const position = profile ? profiles.indexOf(profile) : -1;
  /** @param {Page | PageApart} page @param {string} href */
  const tab = (page, href) => element('a', { href, ariaCurrent: page === current ? 'page' : null }, page.title);
  const ownTabs = profile
    ? pages.filter((page) => page.suits(profile, profiles)).map((page) => tab(page, linkTo(page.id, profile)))
    : [];
  const otherTabs = pagesApart
    .filter((page) => page.suits(catalog))
    .map((page) => tab(page, link(page.id, { report: profile?.name })));
  /** @param {number} index */
  const choose = (index) => {
    const page = pages.find((each) => each === current && each.suits(profiles[index], profiles)) ?? pages[0];
    go(linkTo(page.id, profiles[index]));
  };
  const isOfReport = profile && !pagesApart.some((page) => page === current);
  fill(
    bar,
    box('brand', box('logo'), 'tilecheck'),
    element('nav', {}, ...ownTabs, ...otherTabs),
    isOfReport && (profiles.length > 1 ? menu('Report', labels, position, choose) : box('report-name', labels[0])),
    isOfReport && box(`badge ${profile.figures}`, `${profile.device}, ${profile.figures}`),
    element('button', { className: 'theme', onclick: switchTheme }, isDark() ? 'Light' : 'Dark'),
  );
  document.title = `${current?.title ?? 'Not found'}${isOfReport ? `: ${labels[position]}` : ''} - tilecheck`;
}

/** @param {Catalog} catalog @param {string} name */
function missingReport(catalog, name) {
  drawBar(catalog, undefined, undefined);
  const links = catalog.profiles.map((profile) => box('', anchor(profile.name, linkTo(pages[0].id, profile))));
  return [
    notice(`The report “${name}” was not found. Serve it by the same path to follow this link.`, 'error'),
    ...catalog.errors.map((error) => notice(error, 'error')),
    links.length > 0 ? card('The reports that are here', [], ...links) : null,
  ];
}

/** @param {Catalog} catalog @param {Profile} profile @param {Address} at */
async function pageOfReport(catalog, profile, at) {
  const { profiles, errors } = catalog;
  const asked = pages.find((page) => page.id === at.page);
  const page = asked && (asked.suits(profile, profiles) || asked.opensByLink?.(at)) ? asked : pages[0];
  const lacking = at.page && page !== asked && `This report has no page “${at.page}”, so this is its overview.`;
  at.page = page.id;
  at.replace({ report: profile.name });
  drawBar(catalog, profile, page);
  return [
    lacking ? notice(lacking) : null,
    ...(page === pages[0] ? errors.map((error) => notice(error, 'error')) : []),
    ...(await page.render({ profile, profiles, address: at })),
  ];
}

/** @param {Address} at @returns {Promise<(Node | null)[]>} */
async function render(at) {
  const name = at.get('report');
  /** A report of several ranks opens at the first. @param {Profile[]} profiles */
  const asked = (profiles) =>
    profiles.find((profile) => !name || profile.name === name) ??
    profiles.find((profile) => profile.name.startsWith(`${name}/`));
  // The file may have come since the list was read, and a history's reports are listed only when asked for.
  if (!known || !asked(known.profiles)) known = await ask('catalog', undefined, { report: name });
  const catalog = known;
  if (at !== address) return [];
  const profile = asked(catalog.profiles);
  const startsApart = !at.page && !name && (!profile || hasSavedComparison);
  const apart = pagesApart.find((page) => page.suits(catalog) && (page.id === at.page || startsApart));
  if (apart) {
    at.page = apart.id;
    drawBar(catalog, profile ?? catalog.profiles[0], apart);
    return apart.render(catalog, at);
  }
  if (profile) return pageOfReport(catalog, profile, at);
  if (name) return missingReport(catalog, name);
  drawBar(catalog, undefined, undefined);
  return [...catalog.errors.map((error) => notice(error, 'error')), hint('There is no report or trace here yet.')];
}

/** To the top, unless the selected row would then be out of sight or under the details. */
function scrollToSelection() {
  scrollTo(0, 0);
  const top = content.querySelector('.reveal [aria-selected=true]')?.getBoundingClientRect().top ?? 0;
  if (top > innerHeight / 2) scrollTo(0, top - innerHeight / 3);
}

async function show({ keepsScroll = false } = {}) {
  address.leave();
  const at = (address = new Address());
  const scrolled = scrollY;
  content.ariaBusy = 'true';
  resetCharts();
  const nodes = await render(at).catch((error) => {
    // Only a fault of the viewer's own is worth a trace.
    if (error.constructor !== Error) console.error(error);
    return [notice(String(error.message), 'error')];
  });
  if (at !== address) return;
  fill(content, ...nodes);
  if (keepsScroll) scrollTo(0, scrolled);
  else scrollToSelection();
  content.dataset.page = at.page;
  content.ariaBusy = 'false';
}

history.scrollRestoration = 'manual';
addEventListener('hashchange', () => show());
// So that the entry which Back returns to has the latest zoom.
addEventListener('click', () => address.flush(), { capture: true });
addEventListener('keydown', ({ key }) => {
  if (key === 'Escape') /** @type {HTMLElement | null} */ (content.querySelector('button.close'))?.click();
});
show();
