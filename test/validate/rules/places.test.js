import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { linker, readBundle, readIndex } from '../../../src/schema/bundle.ts';
import { typeName } from '../../../src/schema/normal/go-types.ts';
import { childSchema } from '../../../src/schema/schema.ts';
import { parsePlace } from '../../../src/validate/rules/apply.ts';
import { RULES } from '../../../src/validate/rules/index.ts';

test('no two rules share an id', () => {
  assert.equal(
    RULES.map(({ id }) => id).filter((id, index, ids) => ids.indexOf(id) !== index),
    [],
  );
});

test('every check on a built-in type names a field that exists, since a misspelt one would never run', () => {
  const types = readIndex()
    .versions.map(readBundle)
    .map((bundle) => {
      const link = linker({ definitionOf: (name) => bundle.definitions[name] });
      return new Map(Object.keys(bundle.definitions).map((name) => [typeName(link(name)), link(name)]));
    });
  const exists = ({ type, steps }) =>
    types.some((it) => steps.reduce((schema, step) => childSchema(schema, step === '[]' ? 0 : step), it.get(type)));
  const places = RULES.flatMap(({ checks }) => Object.keys(checks)).filter((place) => /^[a-z]/.test(place));
  assert.equal(
    places.filter((place) => !exists(parsePlace(place))),
    [],
  );
});

test.run();
