// Values at and just beyond the edges of what Kubernetes accepts.
import type { Schema } from '../../src/schema/schema.ts';
import { isObject, type Json } from '../../src/util/json.ts';
import type { Random } from './random.ts';

const words = (text: string): string[] => text.split(' ');

export const OTHER_TYPES: Json[] = ['text', '1', 'true', 1, 1.5, true, ['text'], { key: 'text' }, [{}]];

const NUMBERS = [
  -1, 0, 1, 2, 31, 100, 101, 511, 512, 599, 1801, 3601, 29_999, 32_768, 65_535, 65_536, 86_401, 100_001, 1_000_000_001,
  2_147_483_647, 2_147_483_648,
];

export const NAMES = [
  ...words('a 1 1a a-b a.b a_b A -a a- .a a. a..b . .. a/b a/b/c /a a:b a=b a%b * *.a.b é $(A) system-a'),
  ...words('example.com/a Example.com/a kubernetes.io/a k8s.io/a'),
  'a b',
  ' a',
  'a\n',
];

/** One either side of each common limit. */
export const LENGTHS = [15, 16, 52, 53, 63, 64, 253, 254];

const QUANTITIES = [
  ...words('0 -1 1 0.5 100m 1.5Gi 3Mi 256MB 1gi 1K 1k 1e3 1E .5 5. +1 1,5 Mi 1u 9Ti'),
  '1 Gi',
  0,
  -1,
  0.1,
  64,
];
const PORTS_AND_SHARES = [
  ...words('0% 1% 100% 101% -5% 1.5% % 80 http HTTP a--b 8o sixteen-letters-'),
  -1,
  0,
  1,
  65_535,
  65_536,
];
const PATHS = words('/ a /a /a/ a/b ./a ../a /a/../b a/.. ..a //a /a/./b /a%2fb /a:b /a* C:\\a');
const ADDRESSES = words(
  '192.0.2.1 192.0.2.256 192.0.2 192.0.02.1 127.0.0.1 127.77.0.9 0.0.0.0 224.0.0.1 ::1 2001:db8::1 ::ffff:192.0.2.1 None',
);
const NETWORKS = words(
  '192.0.2.0/24 192.0.2.1/24 192.0.2.0/33 192.0.2.0 192.0.02.0/24 0.0.0.0/0 198.51.100.0/25 2001:db8::/32',
);
const SCHEDULES = [
  '* * * *',
  '* * * * * *',
  '60 * * * *',
  '*/0 * * * *',
  '0 0 * * 7',
  '0 0 ? JAN mon',
  '5-1 * * * *',
  '@daily',
  '@every 1h',
  '@reboot',
  'TZ=UTC 0 0 * * *',
];
const ZONES = words('UTC Local Etc/GMT+1 europe/berlin Europe/Atlantis CEST +01:00');
const FIELDS = words(
  "metadata.uid metadata.labels metadata.annotations['A/b'] spec.nodeName spec.host status.podIPs status.phase",
);

/** Every one leads to loopback or nowhere. */
const URLS = [
  ...words('http://127.0.0.1:1 https://127.0.0.1:1 https://user@127.0.0.1:1 https://127.0.0.1:1?a=b'),
  ...words('https://127.0.0.1:1#a https://127.0.0.1:port 127.0.0.1:1 https:// /check'),
];

const BY_NAME: [RegExp, Json[]][] = [
  [/^url$/, URLS],
  [/^fieldPath$/, FIELDS],
  [/path/i, PATHS],
  [/cidr|except|ranges|network/i, NETWORKS],
  [/^ip$|IPs?$|^addresses$|^nameservers$/, ADDRESSES],
  [/^schedule$/, SCHEDULES],
  [/^timeZone$/, ZONES],
];

/** What someone might write in a field of this name and type, rightly or wrongly. */
export function nearMisses(name: string, schema: Schema | undefined): readonly Json[] {
  if (schema?.enum) return schema.enum;
  if (schema?.definition?.endsWith('.Quantity')) return QUANTITIES;
  if (schema?.definition?.endsWith('.IntOrString') || schema?.['x-kubernetes-int-or-string']) return PORTS_AND_SHARES;
  if (schema?.type === 'boolean') return [true, false];
  if (schema?.type === 'integer' || schema?.type === 'number') return NUMBERS;
  return BY_NAME.find(([pattern]) => pattern.test(name))?.[1] ?? NAMES;
}

/** A value of the schema's shape, with its required fields and a few others. */
export function invent(name: string, schema: Schema, random: Random, depth = 0): Json {
  if (schema.items) return [invent(name, schema.items, random, depth)];
  if (isObject(schema.additionalProperties))
    return { key: invent(name, schema.additionalProperties, random, depth + 1) };
  if (schema.properties) {
    const isWanted = (key: string): boolean => schema.required?.includes(key) || (depth < 2 && random.below(3) === 0);
    const wanted = Object.entries(schema.properties).filter(([key]) => isWanted(key));
    return Object.fromEntries(wanted.map(([key, child]) => [key, invent(key, child, random, depth + 1)]));
  }
  const values = nearMisses(name, schema);
  // Mostly plain, or one bad part would hide the verdict on all the others.
  const plain = values === NAMES ? 'text' : values === NUMBERS ? 1 : undefined;
  return plain !== undefined && random.below(4) > 0 ? plain : random.pick(values)!;
}
