import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { fuzz } from '../scripts/fuzz/run.ts';
import { TARGETS } from '../scripts/fuzz/targets.ts';

const COUNT = 400;

for (const [name, target] of Object.entries(TARGETS)) {
  test(`a short run over ${name} finds nothing`, async () => {
    const { accepted, failures } = await fuzz(target, 2, COUNT);
    assert.equal(failures, []);
    assert.ok(accepted > COUNT / 20, `only ${accepted} inputs were accepted`);
  });
}

/** What longer runs have found, and whether the parser should accept it. */
const REGRESSIONS = [
  ['yaml-generated', 'a: "\\\n  \n"\n', false],
  ['yaml-generated', '- |2\n  \n', false],
  ['yaml-generated', ' a:\n#c\n  b\n d:\n', false],
  ['field-path', '[999999999999999999999]', true],
  ['jq-path', '."\\q"', false],
  ['jq-path', '.a[01]', false],
];

for (const [name, input, isAccepted] of REGRESSIONS) {
  test(`${name} copes with ${JSON.stringify(input)}`, async () => {
    assert.is(await TARGETS[name].check(input), isAccepted);
  });
}

test('a failing input is shrunk', async () => {
  const { failures } = await fuzz({ make: () => 'some !text', check: (input) => assert.not.match(input, '!') }, 1, 1);
  assert.equal(
    failures.map(({ input }) => input),
    ['!'],
  );
});

test.run();
