/** The page's filters. No text of a report is ever part of the script: it reads what the page shows. */
export const SCRIPT = String.raw`
const form = document.querySelector('form');
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const textOf = (node) => (node?.textContent ?? '').toLowerCase();
const cards = all('article').map((node) => ({
  node,
  text: [node.querySelector('.body'), ...all('.badge, .tag', node)].map(textOf).join(' '),
  members: all('[data-kind]', node).map((member) => ({ node: member, text: textOf(member), ...member.dataset })),
}));
const outcomes = all('#apps details').map((node) => ({ node, chips: all('button', node) }));
let chosen;

function show(node, isShown) {
  if (node.hidden === isShown) node.hidden = !isShown;
  return isShown;
}

function filter() {
  const { query, risk, kind } = Object.fromEntries(new FormData(form));
  const terms = query.toLowerCase().split(/\s+/).filter(Boolean);
  const matchingApps = new Set();
  let shown = 0;
  for (const card of cards) {
    const sought = terms.filter((term) => !card.text.includes(term));
    const members = card.members.filter((member) => {
      const matches =
        (!risk || member.risks.split(' ').includes(risk)) &&
        (!kind || member.kind === kind) &&
        sought.every((term) => member.text.includes(term));
      if (matches) matchingApps.add(member.app);
      return show(member.node, matches && (!chosen || member.app === chosen.value));
    });
    if (show(card.node, members.length > 0)) shown++;
  }
  for (const section of all('#blockers, #changes')) show(section, !!section.querySelector('article:not([hidden])'));

  const isNarrowed = !!(risk || kind || terms.length);
  const isNamed = (chip) => !risk && !kind && terms.every((term) => textOf(chip).includes(term));
  for (const { node, chips } of outcomes) {
    const left = chips.filter((chip) => show(chip, chip === chosen || matchingApps.has(chip.value) || isNamed(chip)));
    node.querySelector('b').textContent = isNarrowed ? left.length + ' of ' + chips.length : chips.length;
    if (isNarrowed && left.length > 0 && left.length <= 60) node.open = true;
  }
  const where = chosen ? ', in ' + chosen.textContent : '';
  form.querySelector('output').textContent =
    isNarrowed || chosen ? 'Showing ' + shown + ' of ' + cards.length + ' entries' + where : '';
}

function choose(chip) {
  chosen?.setAttribute('aria-pressed', 'false');
  chosen = chip === chosen ? undefined : chip;
  chosen?.setAttribute('aria-pressed', 'true');
  filter();
}

form.hidden = false;
form.addEventListener('input', filter);
form.addEventListener('submit', (event) => event.preventDefault());
// The fields are cleared after this event.
form.addEventListener('reset', () => setTimeout(choose));
document.querySelector('#apps')?.addEventListener('click', ({ target }) => target.matches('button') && choose(target));
`;
