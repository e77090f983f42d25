// The frame around the pages. The address holds the page and the report, so views can be shared and gone back to.
import { ask } from 'viewer/api.js';
import { resetCharts } from 'viewer/charts.js';
import { address, box, element, fill, hint, menu, notice } from 'viewer/dom.js';
import { profileName } from 'viewer/format.js';
import { renderHistory } from 'viewer/pages/history.js';
import { pages } from 'viewer/pages/index.js';
import { isDark, startTheme } from 'viewer/theme.js';

const bar = element('header', { className: 'top' });
const content = element('main');
document.body.append(bar, content);

const catalog = ask('catalog').then(({ profiles, ...rest }) => ({
  profiles: profiles.map((profile, position) => ({ ...profile, position })),
  ...rest,
}));
const switchTheme = startTheme(show);
let latestShowing = 0;

/** @param {string} title @param {string} href @param {boolean} isCurrent */
const tab = (title, href, isCurrent) => element('a', { href, ariaCurrent: isCurrent ? 'page' : null }, title);

/** @param {Page | undefined} page None for the history. @param {PageContext} context @param {boolean} hasHistory */
function drawBar(page, { profile, profiles }, hasHistory) {
  const names = profiles.map((each) => profileName(each, profiles));
  const tabs = pages
    .filter((each) => profile && each.suits(profile, profiles))
    .map((each) => tab(each.title, address(each.id, profile), each === page));
  fill(
    bar,
    box('brand', box('logo'), 'tilecheck'),
    element('nav', {}, ...tabs, hasHistory && tab('History', '#history', !page)),
    page &&
      (profiles.length > 1
        ? menu('Report', names, profile.position, (index) => (location.hash = address(page.id, profiles[index])))
        : box('report-name', profile.model || names[0])),
    page && box(`badge ${profile.figures}`, `${profile.device}, ${profile.figures}`),
    element('button', { className: 'theme', onclick: switchTheme }, isDark() ? 'Light' : 'Dark'),
  );
  document.title = `${page ? `${page.title}: ${names[profile.position]}` : 'History'} - tilecheck`;
}

async function render() {
  const { profiles, errors, histories } = await catalog;
  const problems = errors.map((error) => notice(error, 'error'));
  const [id, query] = location.hash.slice(1).split('?');
  const parameters = new URLSearchParams(query);
  const profile = profiles[Number(parameters.get('profile'))] ?? profiles[0];
  if (histories.length > 0 && (id === 'history' || !profile)) {
    drawBar(undefined, { profile, profiles, parameters }, true);
    resetCharts();
    return { id: 'history', nodes: await renderHistory(histories, parameters) };
  }
  if (profiles.length === 0) return { id: '', nodes: [...problems, hint('There is no report or trace here yet.')] };
  const page = pages.find((each) => each.id === id && each.suits(profile, profiles)) ?? pages[0];
  drawBar(page, { profile, profiles, parameters }, histories.length > 0);
  resetCharts();
  return {
    id: page.id,
    nodes: [...(page === pages[0] ? problems : []), ...(await page.render({ profile, profiles, parameters }))],
  };
}

async function show() {
  const showing = (latestShowing += 1);
  content.ariaBusy = 'true';
  const { id, nodes } = await render().catch((error) => {
    console.error(error);
    return { id: '', nodes: [notice(String(error.message), 'error')] };
  });
  if (showing !== latestShowing) return;
  fill(content, ...nodes);
  content.dataset.page = id;
  content.ariaBusy = 'false';
}

addEventListener('hashchange', show);
show();
