import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { compile } from '../../src/cel/program.ts';
import { toCelValue } from '../../src/validate/admission/cel-input.ts';

const OBJECT = {
  text: 'a:1',
  size: 2,
  half: 0.5,
  on: true,
  none: null,
  list: ['a', 'b'],
  items: [{ n: 1 }, {}],
  map: { a: 'x' },
};
const FIELDS = [
  ...Object.keys(OBJECT),
  'absent',
  'constructor',
  'map.a',
  'map.b',
  'absent.a',
  'text.a',
  'items[1].n',
  'list[2]',
];

const { value, condition } = fc.letrec((tie) => {
  const [a, test] = [tie('value'), tie('condition')];
  const form = (template, ...parts) =>
    fc.tuple(...parts).map((texts) => template.replace(/\$(\d)/g, (_, at) => texts[at]));
  const field = fc.constantFrom(...FIELDS);
  const leaf = fc.oneof(form('o.$0', field), fc.constantFrom("'a'", "'x'", "''", '1', '2', 'null', 'true', "['a', 1]"));
  return {
    value: fc.oneof(
      { maxDepth: 2 },
      leaf,
      leaf,
      form('($0 + $1)', a, a),
      form('size($0)', a),
      form('string($0)', a),
      form('$0[$1]', form('o.$0', field), a),
      form('o.?$0.orValue($1)', field, a),
      form('($0 ? $1 : $2)', test, a, a),
    ),
    condition: fc.oneof(
      { maxDepth: 3 },
      form('($0 $1 $2)', leaf, fc.constantFrom('==', '!=', '<', '>=', 'in'), leaf),
      form('($0 $1 $2)', a, fc.constantFrom('==', '!=', '<=', '>', 'in'), a),
      form('has(o.$0)', fc.constantFrom(...FIELDS.slice(0, -1))),
      form('o.?$0.hasValue()', field),
      form('($0).$1($2)', a, fc.constantFrom('startsWith', 'endsWith', 'contains', 'matches'), a),
      form('($0 $1 !$2)', test, fc.constantFrom('&&', '||'), test),
      form('o.$0.$1(x, x == $2 || $3)', field, fc.constantFrom('all', 'exists', 'exists_one'), a, test),
      form('(size(o.list.filter(x, x != $0).map(x, [x])) == $1)', a, a),
    ),
  };
});

test('whatever the shortcut says, the evaluator says too', () => {
  let answered = 0;
  for (const expression of fc.sample(fc.oneof(condition, value), { seed: 1, numRuns: 1000 })) {
    const program = compile(expression);
    assert.not.ok(program.error, expression);
    const quick = program.runPlain({ o: OBJECT }, { left: 1000 });
    if (quick === undefined || typeof quick === 'object' || quick === OBJECT.half) continue;
    answered++;
    assert.is(program.run({ o: toCelValue(OBJECT) }, { left: 1000 }), toCelValue(quick), expression);
  }
  assert.ok(answered > 150, `it answered only ${answered}`);
});

test.run();
