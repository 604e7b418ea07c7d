// A built-in definition as a schema for ajv, which then reads a value as the server's strict decoder does.
// The code calls other definitions through `this`, so it holds only its own fields.
import type * as AjvModule from 'ajv';
import type { Ajv, KeywordCxt, SchemaObject } from 'ajv';
import type { BundledSchema } from '../schema/bundle.ts';
import { SPECIAL_TYPES } from './scalars.ts';

export function createAjv({ _, Ajv }: Pick<typeof AjvModule, '_' | 'Ajv'>): Ajv {
  /** Nests the other module's errors in one. ajv's `$ref` copies all earlier errors at each call, which is quadratic. */
  function callDefinition(cxt: KeywordCxt): void {
    const validate = cxt.gen.const('callee', _`this.validator(${cxt.schema})`);
    cxt.setParams({ errors: _`${validate}.errors` });
    cxt.fail(_`!${validate}.call(this, ${cxt.data})`);
  }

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

/** A struct takes no other fields, and null is an absent field. */
export function toAjvSchema(schema: BundledSchema): SchemaObject {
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
