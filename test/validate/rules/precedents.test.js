import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadCorpus } from '../../../scripts/differential/corpus.ts';
import { mutants } from '../../../scripts/differential/mutate.ts';
import { checkBeyondSchema } from '../../../src/validate/beyond-schema.ts';
import { checkBuiltIn } from '../../../src/validate/built-in.ts';
import { RuleSet } from '../../../src/validate/rules/apply.ts';
import { Precedents } from '../../../src/validate/rules/precedents.ts';
import { Screen } from '../../../src/validate/screen.ts';

const { samples, catalog } = loadCorpus();
const kind = catalog.find('v1', 'ConfigMap');
const ENOUGH_FOR_A_PRECEDENT = 4;

/** Rules that have passed `data` often enough to go by it, and the checks that have run since. */
function accustomedTo(data, checks) {
  const ran = [];
  const noted = Object.entries(checks).map(([place, check]) => [place, (field) => ran.push(place) && check(field)]);
  const precedents = new Precedents(new RuleSet([{ id: 'test', checks: Object.fromEntries(noted) }]));
  const passes = (data) =>
    precedents.passes({ object: { apiVersion: 'v1', kind: 'ConfigMap', metadata: {}, data }, minor: 34 }, kind);
  for (let count = 0; count < ENOUGH_FOR_A_PRECEDENT; count++) assert.ok(passes(data));
  ran.length = 0;
  return { passes, ran };
}

const refuseBad = (field) => field.text === 'bad' && field.problem('bad');

test('only the checks that read a changed value are run again, each once', () => {
  const { passes, ran } = accustomedTo(
    { a: '1', b: '2', c: '3' },
    {
      'Object data.a': refuseBad,
      'Object data.b': refuseBad,
      'Object data': (data) => [refuseBad(data.at('a')), refuseBad(data.at('c'))],
    },
  );
  assert.ok(passes({ a: '1', b: '2', c: '3' }));
  assert.equal(ran, []);
  assert.ok(passes({ a: '4', b: '2', c: '5' }));
  assert.equal(ran.sort(), ['Object data', 'Object data.a']);
});

test('a value counts as read however a check comes by it', () => {
  const ways = {
    sibling: (field) => field.parent.at('b').items[0].text,
    subject: (field) => field.subject.object.data.b[0],
    text: (field) => JSON.stringify(field.parent.value),
    copy: (field) => [...field.parent.value.b].join(),
  };
  for (const [way, read] of Object.entries(ways)) {
    const { passes } = accustomedTo(
      { a: '1', b: ['2'] },
      { 'Object data.a': (a) => read(a).includes('bad') && a.problem(way) },
    );
    assert.equal([passes({ a: '1', b: ['good'] }), passes({ a: '1', b: ['bad'] })], [true, false], way);
  }
});

test('an object of another shape gets every check', () => {
  const data = { a: '1', b: ['2'], c: {} };
  const others = [
    { a: 1 },
    { a: null },
    { a: {} },
    { b: [] },
    { b: ['2', '3'] },
    { b: { 0: '2' } },
    { c: [] },
    { c: null },
    { d: '' },
  ];
  for (const other of [
    ...others.map((it) => ({ ...data, ...it })),
    { a: '1', b: ['2'] },
    { z: '1', b: ['2'], c: {} },
  ]) {
    const { passes, ran } = accustomedTo(data, { Object: () => false });
    passes(other);
    assert.equal(ran, ['Object'], JSON.stringify(other));
  }
});

test('a very large object becomes no precedent', () => {
  const data = { ...Array(2000).fill('') };
  const { passes, ran } = accustomedTo(data, { Object: () => false });
  passes(data);
  assert.equal(ran, ['Object']);
});

test('with the real rules, a precedent changes no verdict, and what passes has no problem', async () => {
  const sound = samples.filter(({ object, kind }) => new Screen().passes(object, kind, catalog));
  const screens = new Map(sound.map((sample) => [sample, new Screen()]));
  for (const [{ object, kind }, screen] of screens)
    for (let count = 0; count < ENOUGH_FOR_A_PRECEDENT; count++) screen.passes(object, kind, catalog);
  const stream = mutants(sound, 3);
  const verdicts = { true: 0, false: 0 };
  for (let count = 0; count < 10_000; count++) {
    const { sample, object } = stream.next().value;
    if (object.kind !== sample.object.kind || object.apiVersion !== sample.object.apiVersion || !object.metadata)
      continue;
    const afresh = new Screen().passes(object, sample.kind, catalog);
    assert.is(screens.get(sample).passes(object, sample.kind, catalog), afresh, JSON.stringify(object));
    if (afresh)
      assert.equal(
        [...checkBuiltIn(object, sample.kind, catalog), ...(await checkBeyondSchema(object, sample.kind, catalog, []))],
        [],
      );
    verdicts[afresh]++;
  }
  assert.ok(verdicts.true > 1000 && verdicts.false > 1000, JSON.stringify(verdicts));
});

test.run();
