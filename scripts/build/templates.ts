// Saves Handlebars' syntax tree of each built-in template's files, for src/template/built-in.ts.
// A tree is found by its file's text, so a file that was edited since the build is parsed as usual.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { parseWithoutProcessing } from 'handlebars/dist/cjs/handlebars/compiler/base.js';
import { builtInNames } from '../../src/template/built-in.ts';

/** Handlebars' notes on white space, for which keelson has rules of its own. */
const UNUSED = new Set(['strip', 'openStrip', 'inverseStrip', 'closeStrip']);

export function writeSyntaxTrees(folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const name of builtInNames()) {
    const trees = readdirSync(`templates/${name}`)
      .filter((file) => file.endsWith('.hbs'))
      .map((file) => readFileSync(`templates/${name}/${file}`, 'utf8'))
      .map((text) => [text, parseWithoutProcessing(text)]);
    const json = JSON.stringify(trees, (key, value: unknown) => (UNUSED.has(key) ? undefined : value));
    writeFileSync(`${folder}/${name}.json`, json);
  }
}
