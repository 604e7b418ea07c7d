// Scalars that the API server's decoder checks beyond their JSON type.
import type { RuleId } from '../findings/rules.ts';
import { parseQuantity } from '../kube/quantity.ts';
import { formatNamed } from '../schema/formats.ts';
import { isBase64 } from '../util/base64.ts';
import type { Json } from '../util/json.ts';

export interface ScalarCheck {
  /** The JSON types that it may have. */
  types: readonly ('string' | 'integer' | 'number')[];
  accepts(value: Json): boolean;
  /** What to say of a value that has one of those types, but is not accepted. */
  explain(written: string): { rule: RuleId; message: string; hint?: string };
}

export type ScalarType = keyof typeof SCALARS;

const INT32 = integer(32);

export const SCALARS = {
  int32: INT32,
  int64: integer(64),
  double: {
    types: ['number'],
    accepts: isNumber,
    explain: (written) => ({ rule: 'range', message: `${written} is not a finite number` }),
  },
  'int-or-string': {
    ...INT32,
    types: ['integer', 'string'],
    accepts: (value) => typeof value === 'string' || INT32.accepts(value),
  },
  quantity: {
    types: ['string', 'number'],
    accepts: (value) => (typeof value === 'string' ? parseQuantity(value) !== undefined : isNumber(value)),
    explain: (written) => ({
      rule: 'quantity',
      message: `${written || 'an empty string'} is not a quantity`,
      hint: quantityHint(written),
    }),
  },
  byte: {
    types: ['string'],
    accepts: (value) => (typeof value === 'string' ? isBase64(value) : Array.isArray(value) && value.every(isByte)),
    // Never quoted: this is how a Secret holds its data.
    explain: () => ({ rule: 'base64', message: 'the value is not base64', hint: 'encode it, with padding' }),
  },
  time: timestamp(/^(?:[.,]\d+)?$/, '2030-01-31T12:00:00Z'),
  'micro-time': timestamp(/^[.,]\d{6}$/, '2030-01-31T12:00:00.000000Z'),
} satisfies Record<string, ScalarCheck>;

/** Types that Go decodes by code of their own, which OpenAPI describes loosely. */
export const SPECIAL_TYPES: Record<string, { scalar?: ScalarType }> = {
  'io.k8s.apimachinery.pkg.api.resource.Quantity': { scalar: 'quantity' },
  'io.k8s.apimachinery.pkg.apis.meta.v1.FieldsV1': {},
  'io.k8s.apimachinery.pkg.apis.meta.v1.MicroTime': { scalar: 'micro-time' },
  'io.k8s.apimachinery.pkg.apis.meta.v1.Time': { scalar: 'time' },
  'io.k8s.apimachinery.pkg.runtime.RawExtension': {},
  'io.k8s.apimachinery.pkg.util.intstr.IntOrString': { scalar: 'int-or-string' },
};

function isNumber(value: Json): boolean {
  return Number.isFinite(value) || typeof value === 'bigint';
}

function integer(bits: number): ScalarCheck {
  const limit = 2 ** (bits - 1);
  return {
    types: ['integer'],
    accepts: (value) =>
      (typeof value === 'bigint' || (typeof value === 'number' && Number.isInteger(value))) &&
      value >= -limit &&
      value < limit,
    explain: (written) => ({ rule: 'range', message: `${written} does not fit in a ${bits}-bit integer` }),
  };
}

function quantityHint(written: string): string {
  const [, amount, prefix] = /^(\d+(?:\.\d+)?) ?([kmgtpe])i?b?$/i.exec(written) ?? [];
  if (prefix === undefined) return 'write a number with an optional suffix, such as 500m, 2 or 256Mi';
  return `did you mean ${amount}${written.endsWith(' m') ? 'm' : `${prefix.toUpperCase()}i`}?`;
}

function isByte(value: Json): boolean {
  return value === null || (typeof value === 'number' && Number.isInteger(value) && value >= 0 && value < 256);
}

/** RFC 3339 as Go's `time.Parse` reads it. */
const TIMESTAMP = /^(.{10})T(?:[01]?\d|2[0-3]):[0-5]\d:[0-5]\d([.,]\d+)?(?:Z|[-+](?:[01]\d|2[0-4]):(?:[0-5]\d|60))$/;

function timestamp(fractions: RegExp, example: string): ScalarCheck {
  return {
    types: ['string'],
    accepts(value) {
      const [, date, fraction = ''] = (typeof value === 'string' && TIMESTAMP.exec(value)) || [];
      return date !== undefined && formatNamed('date')!.test(date) && fractions.test(fraction);
    },
    explain: (written) => ({
      rule: 'timestamp',
      message: `${written || 'an empty string'} is not a timestamp`,
      hint: `write it as in ${example}`,
    }),
  };
}
