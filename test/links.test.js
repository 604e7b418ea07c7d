import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ROOT } from './support/cli.js';

const listed = execFileSync('git', ['ls-files', '-z', '*.md'], { cwd: ROOT, encoding: 'utf8' });
const pages = listed.split('\0').filter(Boolean);
const tokensOf = (page) => new MarkdownIt().parse(readFileSync(join(ROOT, page), 'utf8'), {});

/** A page's relative links and images, each as the file from the project's root and an anchor. */
function linksIn(page) {
  return tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .filter((link) => !/^\w+:/.test(link))
    .map((link) => decodeURI(link).split('#'))
    .map(([path, anchor]) => ({ page, file: path ? join(dirname(page), path) : page, anchor }));
}

/** As GitHub makes them from headings. */
function anchorsIn(page) {
  return tokensOf(page)
    .filter((_, at, tokens) => tokens[at - 1]?.type === 'heading_open')
    .map(({ children }) => children.map(({ content }) => content).join(''))
    .map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\p{L}\d_ -]/gu, '')
        .replaceAll(' ', '-'),
    );
}

test('every relative link leads to a file, and to a heading if it names one', () => {
  const leadsSomewhere = ({ file, anchor }) =>
    existsSync(join(ROOT, file)) && (!anchor || anchorsIn(file).includes(anchor));
  assert.equal(
    pages.flatMap(linksIn).filter((link) => !leadsSomewhere(link)),
    [],
  );
});

test('the README links to every page of the manual', () => {
  const linked = new Set(linksIn('README.md').map(({ file }) => file));
  const manual = pages.filter((page) => page.startsWith('docs/'));
  assert.ok(manual.length > 0);
  assert.equal(
    manual.filter((page) => !linked.has(page)),
    [],
  );
});

test.run();
