import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { RULE_FAMILIES, RULE_SUMMARIES } from '../../../src/findings/rules.ts';
import { linker, readBundle, readIndex } from '../../../src/schema/bundle.ts';
import { typeName } from '../../../src/schema/normal/go-types.ts';
import { childSchema } from '../../../src/schema/schema.ts';
import { parseTarget, RuleSet } from '../../../src/validate/rules/rule-set.ts';
import { RULES } from '../../../src/validate/rules/index.ts';
import { on, rule } from '../../../src/validate/rules/rule.ts';

test('each registered rule is implemented once, and no id is in two families', () => {
  assert.equal(RULES.map(({ id }) => id).sort(), Object.keys(RULE_FAMILIES['Beyond the schema']).sort());
  assert.is(RULE_SUMMARIES.size, Object.values(RULE_FAMILIES).flatMap(Object.keys).length);
});

test('every check on a built-in type names a field that exists, since a misspelt one would never run', async () => {
  const types = readIndex()
    .versions.map(readBundle)
    .map((bundle) => {
      const link = linker({ definitionOf: (name) => bundle.definitions[name] });
      return new Map(Object.keys(bundle.definitions).map((name) => [typeName(link(name)), link(name)]));
    });
  const exists = ({ type, steps }) =>
    types.some((it) => steps.reduce((schema, step) => childSchema(schema, step === '[]' ? 0 : step), it.get(type)));
  const deferred = await Promise.all(RULES.map(async (it) => (await it.deferred?.load()) ?? []));
  const checks = [...RULES.flatMap((it) => it.checks), ...deferred.flat()];
  const targets = checks.flatMap(({ targets }) => targets).filter((target) => /^[a-z]/.test(target));
  assert.equal(
    targets.filter((target) => !exists(parseTarget(target))),
    [],
  );
});

test('two checks of a rule on the same field both run', () => {
  const check = (message) => on('Object metadata.name', (name) => name.problem(message));
  const rules = new RuleSet([rule('object-name', [check('first'), check('second')])]);
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'web' } };
  assert.equal(
    rules.check({ object, minor: 34 }, undefined, false).map(({ message }) => message),
    ['first', 'second'],
  );
});

test.run();
