import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { changesMarkdown } from '../../../src/report/changes/markdown.ts';
import {
  app,
  AWKWARD,
  change,
  field,
  rejection,
  reportSaying,
  review,
  rollout,
  update,
} from '../../support/reports.js';

const parser = new MarkdownIt({ html: true, linkify: true });
const tokensOf = (markdown) => parser.parse(markdown, {}).flatMap((token) => [token, ...(token.children ?? [])]);
const headings = (markdown) => markdown.match(/^### .*/gm);
const awkward = fc.array(fc.constantFrom(...AWKWARD, 'word'), { minLength: 1, maxLength: 6 }).map((it) => it.join(''));

test('the summary comes first, and then what blocks', () => {
  const markdown = changesMarkdown(review());
  assert.match(markdown, /^\*\*Review of 7 apps: 1 to add, 6 to change, 1 to remove, 1 unchanged; 1 app failed/);
  assert.equal(headings(markdown), ['### What blocks', '### Skipped', '### Images', '### Changes', '### Warnings']);
  assert.match(markdown, '- Fix: restore it, or run `kubectl delete statefulset db --cascade=orphan` first\n');
  assert.match(markdown, '```yaml\nallow:\n  - {risk: downgrade, object: "StatefulSet/controller", to: "3.5"}\n```');
  assert.match(markdown, '```diff\n  spec.serviceName\n-   db\n+   db-headless\n```');
  assert.not.match(markdown, /cut|shortened/i);
});

test('text from manifests makes no markup, link or mention', () => {
  const markupOf = (tokens) =>
    tokens.filter(({ type }) => !['text', 'code_inline', 'fence'].includes(type)).map(({ type }) => type);
  const expected = (text) => markupOf(tokensOf(changesMarkdown(reportSaying(text.includes('\n') ? 'a\nb' : 'a'))));
  fc.assert(
    fc.property(awkward, (text) => {
      const markdown = changesMarkdown(reportSaying(text));
      const tokens = tokensOf(markdown);
      assert.equal(markupOf(tokens), expected(text));
      for (const { type, content } of tokens) if (type === 'text') assert.not.match(content, /[@#`|]/);
      assert.not.match(markdown, /(?!\n)[\p{Cc}\p{Bidi_Control}]/u);
    }),
    { seed: 5, numRuns: 200, examples: AWKWARD.map((text) => [text]) },
  );
});

test('a long report keeps what blocks and what was skipped, and says what it cut', () => {
  const apps = Array.from({ length: 2000 }, (_, n) => app(`a${n}`, [update('ConfigMap', 'c', field('data.n', 0, n))]));
  const markdown = changesMarkdown({ apps: [...apps, app('last', [rejection])], skipped: [{ reason: 'no schema' }] });
  assert.ok(markdown.length > 60_000 && markdown.length <= 65_536);
  assert.match(markdown, '**rejected** `StatefulSet shop/db` in `last`');
  assert.match(markdown, 'Not checked: no schema');
  const cut = Number(/Cut to fit: (\d+) changes of 2001/.exec(markdown)[1]);
  assert.is(cut + markdown.match(/^```diff/gm).length, 2001);
});

test('one huge change is shortened, not dropped', () => {
  const huge = update('ConfigMap', 'c', field('data.x', undefined, 'a line\n'.repeat(20_000)));
  assert.match(changesMarkdown({ apps: [app('a', [huge])], skipped: [] }), '… 19971 lines cut');
});

test('any report fits a comment, with nothing left open', () => {
  const part = fc.tuple(awkward, fc.constantFrom(1, 30, 1000), fc.constantFrom(1, 10, 120));
  let shortened = 0;
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 3 }), (parts) => {
      const reports = parts.flatMap(([text, length, copies]) =>
        Array.from({ length: length > 30 ? 2 : copies }, (_, copy) => reportSaying(text.repeat(length) + copy)),
      );
      const markdown = changesMarkdown({
        apps: reports.flatMap(({ apps }) => apps),
        skipped: reports.flatMap(({ skipped }) => skipped),
      });
      assert.ok(markdown.length <= 65_536, `${markdown.length} characters`);
      assert.is(tokensOf(markdown).at(-1).content, '</details>\n');
      if (markdown.includes('was shortened')) shortened++;
    }),
    { seed: 7, numRuns: 25 },
  );
  assert.ok(shortened > 5);
});

test('whole objects give way before any change is cut, except those that bring a privilege', () => {
  const created = (name, rest) => {
    const data = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`key${index}`, `${name}x`.repeat(9)]));
    return change('ConfigMap', name, 'create', { content: { apiVersion: 'v1', metadata: {}, data }, ...rest });
  };
  const changes = [
    ...Array.from({ length: 300 }, (_, index) => created(`c${index}`)),
    created('admin', { risks: ['privilege'] }),
    rollout('web'),
  ];
  const output = changesMarkdown({ apps: [app('shop', changes)], skipped: [] });
  assert.ok(output.length <= 65_000);
  for (const part of ['was shortened', '300 objects', 'key0: adminx', 'web:2.4.0']) assert.match(output, part);
  assert.not.match(output, 'Cut to fit');
});

test.run();
