// Renders one built-in template through the whole pipeline, as the component `web` in the namespace `shop`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { InputError, render } from '../../src/index.ts';
import { ROOT } from './cli.js';
import { scratch } from './scratch.js';

const MARK = '→';

/** `app` holds more keys of the app file, and `files` lie beside it. Values are data, or YAML on one line. */
export function builtIn(template, app = {}, files = {}) {
  const head = Object.entries({ version: 1, namespace: 'shop', ...app }).map(
    ([key, it]) => `${key}: ${JSON.stringify(it)}\n`,
  );
  const appFile = (values) => `${head.join('')}components:\n  web:\n    template: ${template}\n    values: ${values}\n`;
  const run = (values) => {
    const text = typeof values === 'string' ? values : JSON.stringify(values);
    return render({ cwd: scratch({ ...files, 'keelson.yaml': appFile(text) }) });
  };
  return {
    example: parse(readFileSync(join(ROOT, 'templates', template, 'values.schema.yaml'), 'utf8')).examples[0],

    objects: async (values) => (await run(values)).objects,

    /** Expects one error, at the place in `values` that follows →. Without the mark, it is at the component. */
    async refuses(values, message) {
      const error = await run(values.replace(MARK, '')).catch((it) => it);
      assert.instance(error, InputError, `accepted: ${values}`);
      assert.is(error.findings.length, 1, error.findings.map((it) => it.message).join('\n'));
      const [{ file, line, column, message: said }] = error.findings;
      assert.match(said, message);
      const before = appFile(values)
        .split(values.includes(MARK) ? MARK : 'web:')[0]
        .split('\n');
      assert.equal([file, line, column], ['keelson.yaml', before.length, before.at(-1).length + 1]);
    },
  };
}

export async function fixture(name, options) {
  return (await render({ cwd: ROOT, path: `fixtures/${name}`, ...options })).objects;
}

/** What a fixture's lock holds, in its order. */
export function lockedValues(name) {
  const lock = parse(readFileSync(join(ROOT, 'fixtures', name, 'keelson.lock'), 'utf8'));
  return lock.environments.default.live.map(({ value }) => value);
}

/** The last object of each kind. */
export function byKind(objects) {
  return Object.fromEntries(objects.map((object) => [object.kind, object]));
}
