import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { HELPERS } from '../../src/template/helpers/index.ts';
import { fields, findings } from '../support/template.js';

const [a1, b2, a3] = [
  { k: 'a', v: 1 },
  { k: 'b', v: 2, up: true },
  { k: 'a', v: 3 },
];
const key = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' });
const ca = `${rootCertificates[0]}\n${rootCertificates[1]}\n`;
const values = {
  items: [a1, b2, a3],
  map: { b: { c: 1, d: 2 }, a: [1] },
  ca,
  key,
  cut: ca.replace(/\n.*\n/, '\n'),
  secret: 'hunter2',
};

const RESULTS = {
  'eq values.map.a (list 1)': true,
  'eq values.none null': true,
  'ne 1 "1"': true,
  'not 0': false,
  'and 1 "" (fail "x")': '',
  'or "" "b" (fail "x")': 'b',
  'default values.none null false 1': false,
  'isSet ""': true,
  'list (nonEmpty "") (nonEmpty (list)) (nonEmpty (dict)) (nonEmpty null) (nonEmpty false) (nonEmpty 0)': [false, 0],
  'if false 1': undefined,
  'typeOf values.map': 'map',
  'list (lt 1 2) (le 2 2) (gt 2 2) (ge 1 2)': [true, true, false, false],
  'add 9007199254740991 1 1': 9007199254740993n,
  'list (sub 1 3) (mul 2 1.5) (div -7 2) (mod 7 2) (min 3 1) (max 3 1)': [-2, 3, -3, 1, 1, 3],
  'list (floor 1.5) (ceil 1.5) (toNumber "010") (toNumber "1.50")': [1, 2, 10, 1.5],
  'text "a" (add 1 1) true': 'a2true',
  'toString 80': '80',
  'join (split "a,b" ",") ";"': 'a;b',
  'split "" ","': [],
  'trimSuffix (trimPrefix (trim " v1- ") "v") "-"': '1',
  'truncate "a😀b" 2': 'a😀',
  'replace "a.b.c" "." "$&"': 'a$&b$&c',
  'text (lower "Aİ") (upper "i")': 'ai̇I',
  'list (startsWith "ab" "a") (endsWith "ab" "a")': [true, false],
  'list (matches "a12" "\\d+$") (matches "a12" "^\\d")': [true, false],
  'dict "a.b/c" 1 d=values.none e=2': { 'a.b/c': 1, e: 2 },
  'concat values.map.a values.none (list (list 2) values.none)': [1, [2]],
  'flatten (list (list 1 2) 3)': [1, 2, 3],
  'list (range 2) (range 1 3) (range 3 1)': [[0, 1], [1, 2], []],
  'list (length "😀") (length values.map) (length values.items) (length values.none)': [1, 2, 3, 0],
  'list (contains "abc" "b") (contains values.map "toString") (contains values.map.a 1)': [true, false, true],
  'list (lookup values.items 1) (first values.items) (last values.items) (first (list))': [b2, a1, a3],
  'pluck values.items "up"': [true],
  'list (filter values.items "up") (reject values.items "k" "b")': [[b2], [a1, a3]],
  'list (uniq values.items "k") (duplicates values.items "k") (uniq (list 1 "1" 1))': [[a1, b2], [a3], [1, '1']],
  'list (sort values.items "k") (sort (list 10 9))': [
    [a1, a3, b2],
    [9, 10],
  ],
  'merge values.map values.none (dict a=(list 2) b=(dict c=null e=3))': { a: [2], b: { d: 2, e: 3 } },
  'list (keys values.map) (valuesOf values.map.b)': [
    ['a', 'b'],
    [1, 2],
  ],
  'list (pick values.map "a") (omit values.map (list "a" "b"))': [{ a: [1] }, {}],
  'list (toBase64 "é") (fromBase64 "w6k=")': ['w6k=', 'é'],
  'urlEncode "p@ss/é!"': 'p%40ss%2F%C3%A9%21',
  'toJson values.map': '{"a":[1],"b":{"c":1,"d":2}}',
  'toYaml (dict b="no" a=1)': 'a: 1\nb: "no"\n',
  'checksum "abc"': 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad',
  'eq (checksum (dict b=1 a=2)) (checksum \'{"a":2,"b":1}\')': true,
  'list (isCertificate values.ca) (isCertificate values.cut) (isCertificate (text values.ca values.key))': [
    true,
    false,
    false,
  ],
  'list (isPrivateKey values.key) (isPrivateKey values.ca)': [true, false],
  'list (isVersion "latest") (versionAtLeast "v1.34" "1.34.0") (compareVersions "3.0-beta1" "3.0")': [false, true, -1],
  'parseVersion "v1.34-rc.1"': { major: 1, minor: 34, patch: 0, prerelease: 'rc.1' },
  'list (isIP "::1") (isCIDR "10.0.0.1") (ipFamily "fd00::/8")': [true, false, 6],
  'parseCIDR "10.96.3.4/16"': { address: '10.96.0.0', prefix: 16, family: 4 },
  'list (cidrContains "10.0.0.0/16" "10.0.0.0/8") (cidrOverlaps "10.0.0.0/16" "10.0.0.0/8")': [false, true],
  'list (cidrHost "10.96.0.0/16" 266) (cidrHost "fd00::/108" 10)': ['10.96.1.10', 'fd00::a'],
};
for (const [call, expected] of Object.entries(RESULTS)) {
  test(call, async () => assert.equal((await fields(`a: {{${call}}}`, values)).a, expected));
}

const REFUSALS = {
  'add values.secret 1': 'needs a number, and values.secret is a string',
  'div 1 0': 'divides by zero',
  'mul 9007199254740991 9007199254740991': 'does not fit',
  'toNumber values.secret': 'needs a decimal number',
  'lower values.none': 'values.none is unset',
  'join values.none ","': 'needs a list',
  'join values.items ","': 'this item is none',
  'concat values.secret "b"': 'needs a list',
  'merge values.items': 'needs a map',
  'sort (list 1 "a")': 'all strings or all numbers',
  'truncate "a" -1': 'a whole number',
  'fromBase64 values.secret': 'base64',
  'matches "a" "(?=a)"': 'not an RE2 pattern',
  'versionAtLeast values.secret "1"': 'needs a version',
  'versionAtLeast "1.2" 1.10': 'would not print as it is written',
  'cidrHost values.secret 1': 'needs a CIDR range',
  'cidrHost "10.0.0.0/30" 4': 'too small',
};
for (const [call, expected] of Object.entries(REFUSALS)) {
  test(`refuses ${call}`, async () => {
    const [{ message }] = await findings(`a: {{${call}}}`, values);
    assert.match(message, expected);
    assert.not.match(message, values.secret);
  });
}

test('the manual gives the usage of every helper', () => {
  const manual = readFileSync(new URL('../../docs/templates.md', import.meta.url), 'utf8');
  const usages = [...HELPERS].map(([name, { signature }]) => `\`${name} ${signature.usage}\``);
  assert.equal(
    usages.filter((usage) => !manual.includes(usage)),
    [],
  );
});

test.run();
