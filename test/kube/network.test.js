import { isIP } from 'node:net';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { formatAddress, networkContains, parseAddress, parseNetwork } from '../../src/kube/network.ts';

test('accepts the addresses that Node does', () => {
  const nearMiss = fc.string({ unit: fc.constantFrom(':', '::', '0', 'f:', '1:2:3:', '1.2.3.4', '256', '.', '01') });
  const agrees = (text) => (parseAddress(text)?.family ?? 0) === isIP(text);
  fc.assert(fc.property(fc.oneof(nearMiss, fc.ipV4(), fc.ipV6()), agrees), { seed: 1, numRuns: 5000 });
});

test('writes IPv6 as a URL does', () => {
  const groups = fc.array(fc.constantFrom('0', '0', '00A', '10'), { minLength: 8, maxLength: 8 });
  const agrees = (text) => `[${formatAddress(parseAddress(text))}]` === new URL(`http://[${text}]`).hostname;
  fc.assert(
    fc.property(
      groups.map((it) => it.join(':')),
      agrees,
    ),
    { seed: 1, numRuns: 2000 },
  );
});

test('a range holds only its own family and prefix', () => {
  const holds = (range, address) => networkContains(parseNetwork(range), parseAddress(address));
  assert.ok(holds('10.0.0.9/24', '10.0.0.255'));
  assert.not.ok(holds('10.0.0.9/24', '10.0.1.0'));
  assert.not.ok(holds('::/0', '10.0.0.1'));
  for (const text of ['10.0.0.0/33', '10.0.0.0/08', '10.0.0.0', '::/129']) assert.is(parseNetwork(text), undefined);
});

test.run();
