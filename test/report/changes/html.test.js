import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import * as assert from 'uvu/assert';
import { changesHtml } from '../../../src/report/changes/html/page.ts';
import { binary, suiteNeeding } from '../../support/binaries.js';
import { AWKWARD, reportSaying, review } from '../../support/reports.js';
import { scratch } from '../../support/scratch.js';

const test = suiteNeeding('the HTML report', 'chromium');
const FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];
const executablePath = binary('chromium');
const browser = executablePath && (await chromium.launch({ executablePath, args: FLAGS }));
test.after(() => browser.close());

/** `problems` gathers errors, breaches of the page's policy, and requests for anything but the page. */
async function open(report, options) {
  const url = pathToFileURL(join(scratch({ 'report.html': changesHtml(report) }), 'report.html')).href;
  const page = await browser.newPage(options);
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => problems.push(message.text()));
  page.on('request', (request) => request.url() !== url && problems.push(request.url()));
  await page.goto(url);
  const shown = (selector) => page.locator(`${selector}:not([hidden], [hidden] *)`).allTextContents();
  return { page, problems, shown, members: () => shown('#changes [data-kind]') };
}

test('search, filters and the choice of an app narrow 2,000 apps', async () => {
  const { page, problems, shown, members } = await open(review(1996));
  const form = page.locator('form');
  assert.equal(await shown('#apps summary'), ['1 failed', '1 blocked', '1997 changed', '1 added']);

  await form.getByLabel('Search').fill('WEB-1995');
  assert.equal(await members(), ['Deployment shop/web-1995 in web-1995']);
  assert.equal(await shown('.chips button'), ['web-1995']);
  assert.equal(await shown('#skipped li'), ['no schema for cert-manager.io/v1Certificate shop/web']);
  await form.getByLabel('Search').fill('proxy_read_timeout cart');
  assert.equal(await members(), ['ConfigMap shop/nginx in cart']);
  await form.getByLabel('Search').fill('');

  await form.getByLabel('Risk').selectOption('downgrade');
  assert.equal(await members(), ['StatefulSet shop/controller in storage (east)']);
  await form.getByLabel('Kind').selectOption('Service');
  assert.equal(await shown('output'), ['Showing 0 of 10 entries']);
  await form.getByLabel('Risk').selectOption('');
  assert.equal(await members(), ['Service shop/old-cart in cart', 'Service shop/search in search']);

  await page.locator('.chips button', { hasText: 'search' }).press('Enter');
  assert.equal(await members(), ['Service shop/search in search']);
  await form.getByText('Clear').click();
  await page.locator('output:empty').waitFor({ state: 'attached' });
  assert.is((await members()).length, 2002);
  assert.equal(problems, []);
});

test('text from manifests stays text', async () => {
  const tagsOf = (page) =>
    page.evaluate(() =>
      [...new Set([...document.querySelectorAll('*')].map((it) => it.tagName))].sort((a, b) => (a < b ? -1 : 1)),
    );
  const { page, problems, shown } = await open(reportSaying(AWKWARD.join('')));
  assert.equal(await tagsOf(page), await tagsOf((await open(reportSaying('plain'))).page));
  assert.is(await page.locator('script, [data-x]').count(), 1);
  assert.match((await shown('#changes h3'))[0], '</script><script>document.title="ran"</script>');
  assert.equal(problems, []);
});

test('the policy lets no other script run', async () => {
  const { page } = await open(review());
  await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement('script'), { text: 'document.title = "ran"' }));
  });
  assert.match(await page.title(), /^Review of/);
});

test('without scripts the report is whole, and offers no filters', async () => {
  const { members, shown } = await open(review(), { javaScriptEnabled: false });
  assert.is((await members()).length, 9);
  assert.equal(await shown('form'), []);
});

/** Runs in the page: the lowest WCAG contrast of any text, and the luminance of the page behind it. */
function measureContrast() {
  const canvas = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
  const luminance = (...layers) => {
    for (const colour of layers) Object.assign(canvas, { fillStyle: colour }).fillRect(0, 0, 1, 1);
    const [red, green, blue] = Array.from(
      canvas.getImageData(0, 0, 1, 1).data,
      (it) => ((it / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (node) => (node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : []);
  const ratios = [...document.querySelectorAll('body :not(script, option)')].map((node) => {
    const ratio = luminance(getComputedStyle(node).color) / luminance(...behind(node));
    return Math.max(ratio, 1 / ratio);
  });
  return { lowest: Math.min(...ratios), page: luminance(...behind(document.body)) };
}

for (const colorScheme of ['light', 'dark']) {
  test(`in ${colorScheme}, all text has a contrast of 4.5, and a phone need not scroll sideways`, async () => {
    const { page } = await open(review(), { colorScheme, viewport: { width: 375, height: 3000 } });
    const contrast = await page.evaluate(measureContrast);
    assert.is(contrast.page > 0.5, colorScheme === 'light');
    assert.ok(contrast.lowest >= 4.5, `the lowest is ${contrast.lowest}`);
    assert.is(await page.evaluate(() => document.documentElement.scrollWidth), 375);
  });
}

test.run();
