// Compiles each bundled definition to a module of ajv's standalone code, which src/validate/compiled.ts loads.
// A module calls other definitions through `this`, so it holds only its own fields: versions share most modules,
// and a run loads only those of the types that its objects use.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { _, Ajv, type KeywordCxt, type SchemaObject } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import { readBundle, readIndex, type BundledSchema } from '../../src/schema/bundle.ts';
import { SPECIAL_TYPES } from '../../src/validate/scalars.ts';

export function compileValidators(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const ajv = createAjv();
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

function createAjv(): Ajv {
  return new Ajv({
    allErrors: true,
    messages: false,
    passContext: true,
    meta: false,
    validateSchema: false,
    code: { source: true, optimize: false },
    keywords: [
      {
        keyword: 'definition',
        code: callDefinition,
        error: { message: 'is invalid', params: ({ params }) => _`{errors: ${params.errors}}` },
      },
      {
        keyword: 'scalar',
        code: (cxt) => cxt.fail(_`${cxt.data} !== null && !this.scalars[${cxt.schema}].accepts(${cxt.data})`),
        error: { message: 'is malformed', params: ({ schema }) => _`{type: ${schema}}` },
      },
      { keyword: 'notNull', code: (cxt) => cxt.fail(_`${cxt.data} === null`) },
    ],
  });
}

/** Nests the other module's errors in one. ajv's `$ref` copies all earlier errors at each call, which is quadratic. */
function callDefinition(cxt: KeywordCxt): void {
  const validate = cxt.gen.const('callee', _`this.validator(${cxt.schema})`);
  cxt.setParams({ errors: _`${validate}.errors` });
  cxt.fail(_`!${validate}.call(this, ${cxt.data})`);
}

/** As the server's strict decoder reads it: a struct takes no other fields, and null is an absent field. */
function toAjvSchema(schema: BundledSchema): SchemaObject {
  const { $ref, type, format, required, items, properties, additionalProperties } = schema;
  if ($ref !== undefined) return SPECIAL_TYPES[$ref] ?? { definition: $ref };
  // An int32, int64, double or byte.
  if (format !== undefined) return { scalar: format };
  if (type === undefined) return {};

  const fields = Object.entries(properties ?? {}).map(([name, field]) => [
    name,
    { ...toAjvSchema(field), ...(required?.includes(name) && { notNull: true }) },
  ]);
  return {
    type,
    nullable: true,
    ...(schema.enum && { enum: [...schema.enum, null] }),
    ...(items && { items: toAjvSchema(items) }),
    ...(additionalProperties && { additionalProperties: toAjvSchema(additionalProperties) }),
    ...(properties && { properties: Object.fromEntries(fields), additionalProperties: false }),
    ...(required && { required }),
  };
}
