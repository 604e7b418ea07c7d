import { APP_SCHEMA } from '../../src/app/app-schema.ts';
import { REPOSITORY_SCHEMA } from '../../src/repository/file-schema.ts';
import type { Schema } from '../../src/schema/schema.ts';

const REFERENCE = {
  type: 'object',
  description: "A file's text, or a YAML file's data.",
  properties: { $file: { type: 'string' }, $yaml: { type: 'string' }, field: { type: 'string' } },
  oneOf: [{ required: ['$file'] }, { required: ['$yaml'] }],
  additionalProperties: false,
};

/** The app file's schema as an editor sees the file: any value may still be a reference, or null to remove it. */
export function editorSchema(): string {
  const schema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    ...withLooseParts(APP_SCHEMA),
    definitions: { reference: REFERENCE },
  };
  return `${JSON.stringify(schema, null, 2)}\n`;
}

function withLooseParts(schema: Schema): object {
  const { properties, items, additionalProperties } = schema;
  return {
    ...schema,
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([key, it]) => [key, loosen(it)])),
    }),
    ...(items && { items: loosen(items) }),
    ...(typeof additionalProperties === 'object' && { additionalProperties: loosen(additionalProperties) }),
  };
}

function loosen({ description, ...schema }: Schema): object {
  return { description, anyOf: [withLooseParts(schema), { $ref: '#/definitions/reference' }, { type: 'null' }] };
}

export function repositorySchema(): string {
  return `${JSON.stringify({ $schema: 'http://json-schema.org/draft-07/schema#', ...REPOSITORY_SCHEMA }, null, 2)}\n`;
}
