import fc from 'fast-check';

const WORDS =
  'y N no On OFF true tRUE null NULL ~ = << .inf -.Inf .nan 0644 08 0o17 0x1F 0b-1 1_000 1e3 1234567e8 1.10 12:30 e3'.split(
    ' ',
  );
const EDGES = [
  '9007199254740993',
  '9223372036854775807',
  '9223372036854775808',
  '-9223372036854775808',
  '-9223372036854775809',
  '18446744073709551616',
  '1e18',
  '1e21',
  '1e999',
  '2024-01-01',
  '2024-01-01T10:00:00Z',
];
const PUNCTUATION = [
  ...' \n\n\t\r:#-?,[]{}&*!|>\'"%@`\\'.split(''),
  '---',
  '...',
  ': ',
  ' #',
  '\n\n',
  'text',
  'é',
  '😀',
];
const INVISIBLE = '\0\x1b\x7f\x85\xa0\u2028\u2029\u3000\ufeff\uffff'.split('');

const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((it) => it.join(''));

/** Text that is, or nearly is, a number or a keyword. */
export const numberLike = fc.oneof(
  { weight: 1, arbitrary: fc.constantFrom(...WORDS, ...EDGES) },
  { weight: 6, arbitrary: joined([...'00011789..__+-eE:f'.split(''), '0x', '0o', '0b', '0X', '123456'], 6) },
  { weight: 1, arbitrary: fc.double({ noNaN: true, noDefaultInfinity: true }).map(String) },
  { weight: 1, arbitrary: fc.bigInt(-(2n ** 65n), 2n ** 65n).map(String) },
);

/** Text that a careless YAML writer would change. */
export const awkwardString = fc.oneof(
  numberLike,
  joined(PUNCTUATION, 6),
  joined(['a', 'b c', ' ', '\t', '\n', '\n', '#', '---'], 10),
  joined([...WORDS, ...PUNCTUATION, ...INVISIBLE], 4),
  fc.string({ unit: 'binary' }),
);

const key = fc.oneof(
  { weight: 20, arbitrary: awkwardString },
  fc.constantFrom('__proto__', 'name', 'kind', 'k'.repeat(1100)),
);
const number = fc.oneof(
  fc.maxSafeInteger(),
  fc.bigInt(2n ** 53n, 2n ** 63n - 1n),
  fc.double({ noNaN: true, noDefaultInfinity: true }).filter((it) => !Number.isInteger(it) || Math.abs(it) >= 1e21),
);

export const { value: awkwardValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    { weight: 4, arbitrary: awkwardString },
    fc.oneof(number, fc.constantFrom(true, false, null)),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.array(fc.tuple(key, tie('value')), { maxLength: 4 }).map(Object.fromEntries),
  ),
}));
