// The frame around the pages. The address holds the page and the report, so views can be shared and gone back to.
import { ask } from 'viewer/api.js';
import { resetCharts } from 'viewer/charts.js';
import { address, box, element, fill, hint, menu, notice } from 'viewer/dom.js';
import { profileName } from 'viewer/format.js';
import { pages } from 'viewer/pages/index.js';
import { isDark, startTheme } from 'viewer/theme.js';

const bar = element('header', { className: 'top' });
const content = element('main');
document.body.append(bar, content);

const catalog = ask('catalog').then(({ profiles, errors }) => ({
  profiles: profiles.map((profile, position) => ({ ...profile, position })),
  errors,
}));
const switchTheme = startTheme(show);
let latestShowing = 0;

/** @param {Page} page @param {PageContext} context */
function drawBar(page, { profile, profiles }) {
  const names = profiles.map((each) => profileName(each, profiles));
  const tabs = pages
    .filter((each) => each.suits(profile, profiles))
    .map((each) =>
      element('a', { href: address(each.id, profile), ariaCurrent: each === page ? 'page' : null }, each.title),
    );
  fill(
    bar,
    box('brand', box('logo'), 'tilecheck'),
    element('nav', {}, ...tabs),
    profiles.length > 1
      ? menu('Report', names, profile.position, (index) => (location.hash = address(page.id, profiles[index])))
      : box('report-name', profile.model || names[0]),
    box(`badge ${profile.figures}`, `${profile.device}, ${profile.figures}`),
    element('button', { className: 'theme', onclick: switchTheme }, isDark() ? 'Light' : 'Dark'),
  );
  document.title = `${page.title}: ${names[profile.position]} - tilecheck`;
}

async function render() {
  const { profiles, errors } = await catalog;
  const problems = errors.map((error) => notice(error, 'error'));
  if (profiles.length === 0) return { id: '', nodes: [...problems, hint('There is no report or trace here yet.')] };
  const [id, query] = location.hash.slice(1).split('?');
  const parameters = new URLSearchParams(query);
  const profile = profiles[Number(parameters.get('profile'))] ?? profiles[0];
  const page = pages.find((each) => each.id === id && each.suits(profile, profiles)) ?? pages[0];
  drawBar(page, { profile, profiles, parameters });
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
