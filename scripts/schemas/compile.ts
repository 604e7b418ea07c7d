// Compiles each bundled definition to a module of ajv's standalone code, which src/validate/compiled.ts loads.
// A module calls other definitions through `this`, so it holds only its own fields: versions share most modules,
// and a run loads only those of the types that its objects use.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import * as ajvModule from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import { readBundle, readIndex, type BundledSchema } from '../../src/schema/bundle.ts';
import { createAjv, toAjvSchema } from '../../src/validate/decoder.ts';
import { SPECIAL_TYPES } from '../../src/validate/scalars.ts';

export function compileValidators(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const ajv = createAjv(ajvModule);
  const written = new Set<string>();

  function moduleFor(definition: string, bundled: BundledSchema): string {
    const schema = toAjvSchema(bundled);
    const hash = createHash('sha256').update(JSON.stringify(schema)).digest('hex').slice(0, 8);
    const file = `${definition.split('.').at(-1)}-${hash}.cjs`;
    if (!written.has(file)) writeFileSync(`${folder}/${file}`, standalone.default(ajv, ajv.compile(schema)));
    written.add(file);
    return file;
  }

  for (const version of readIndex().versions) {
    const modules = Object.entries(readBundle(version).definitions)
      .filter(([definition]) => !(definition in SPECIAL_TYPES))
      .map(([definition, schema]) => [definition, moduleFor(definition, schema)]);
    writeFileSync(`${folder}/${version}.json`, JSON.stringify(Object.fromEntries(modules)));
  }
}
