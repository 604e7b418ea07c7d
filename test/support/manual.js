// Runs what a page of the manual tells a reader to type.
// In a `console` block, the output must be as shown, with … for what is left out; the exit code is 0 unless a comment says "exits N".
// A `diff` block is an edit of the app file.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import MarkdownIt from 'markdown-it';
import * as assert from 'uvu/assert';
import { ROOT } from './cli.js';

/** Returns how many commands it ran. With `isSetUp`, the caller has done what the `sh` blocks say. */
export function follow(page, { cwd, env, appFile, isSetUp = false }) {
  let commands = 0;
  for (const { info, content } of new MarkdownIt().parse(readFileSync(join(ROOT, page), 'utf8'), {})) {
    if (info === 'diff') edit(join(cwd, appFile), content);
    // The tests of installing and of reviewing run these.
    if (info === 'sh' && !isSetUp)
      assert.match(
        content,
        /^((npm (start|test|install)|keelson review) .*\n)+$/,
        'other commands go in a console block',
      );
    if (info !== 'console') continue;
    for (const step of content.split(/^\$ /m).slice(1)) {
      type(step, { cwd, env });
      commands++;
    }
  }
  return commands;
}

function type(step, options) {
  const [, command, shown] = /^(.*?)\n(.*)$/s.exec(step);
  const { status, stdout, stderr } = spawnSync('bash', ['-o', 'pipefail', '-c', command], {
    ...options,
    encoding: 'utf8',
  });
  const report = `$ ${command}\n${stdout}${stderr}`;
  assert.is(status, Number(/#.*exits (\d)/.exec(command)?.[1] ?? 0), report);
  const parts = shown.split(/…\n?/).map((part) => part.replace(/[^\w\s]/g, '\\$&'));
  if (shown !== '') assert.match(stdout, new RegExp(`^${parts.join('.*')}$`, 's'), report);
}

function edit(file, hunk) {
  const [before, after] = [/^\+.*\n/gm, /^-.*\n/gm].map((other) => hunk.replace(other, '').replace(/^./gm, ''));
  const text = readFileSync(file, 'utf8');
  assert.match(text, before);
  writeFileSync(file, text.replace(before, after));
}
