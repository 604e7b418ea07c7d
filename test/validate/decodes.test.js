import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadCorpus } from '../../scripts/differential/corpus.ts';
import { mutants } from '../../scripts/differential/mutate.ts';
import { compiledErrors } from '../../src/validate/compiled.ts';
import { surelyDecodes } from '../../src/validate/decodes.ts';

const { samples, catalog } = loadCorpus();
const builtIn = samples.filter(({ kind }) => !kind.custom);

test('the quick check passes valid objects', () => {
  assert.equal(
    builtIn.filter(({ kind, object }) => !surelyDecodes(kind.schema, object)).map(({ object }) => object.kind),
    [],
  );
});

test('it passes nothing in which ajv finds an error', () => {
  const stream = mutants(builtIn, 1);
  let faulty = 0;
  for (let count = 0; count < 5000; count++) {
    const { sample, object } = stream.next().value;
    const { schema } = sample.kind;
    if (compiledErrors(catalog, schema.definition, object).length === 0) continue;
    faulty++;
    assert.not.ok(surelyDecodes(schema, object), JSON.stringify(object));
  }
  assert.ok(faulty > 500);
});

test.run();
