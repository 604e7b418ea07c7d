// Expressions for each function of Kubernetes' CEL library, which test/e2e/cel.test.js puts to a real server.
const lines = (text) => text.raw[0].trim().split(/\n+/);

export const TRUE = lines`
'a1b22'.find('[0-9]+') == '1' && 'a'.find('b') == ''
'a1b22c3'.findAll('[0-9]+') == ['1', '22', '3'] && 'a1b22c3'.findAll('[0-9]+', 2) == ['1', '22']
'a1'.findAll('[0-9]', 0) == [] && 'a1'.findAll('[0-9]', -2) == ['1']
matches('ab', 'b$') && !'ab'.matches('^b')

'😀ab'.charAt(1) == 'a' && 'ab'.charAt(2) == '' && size('😀') == 1
'😀aba'.indexOf('a') == 1 && '😀aba'.indexOf('a', 2) == 3 && 'a'.indexOf('b') == -1 && 'a'.indexOf('') == 0
'😀aba'.lastIndexOf('a') == 3 && '😀aba'.lastIndexOf('a', 2) == 1 && 'ab'.lastIndexOf('') == 2
'ab'.indexOf('a', 2) == -1 && 'ab'.lastIndexOf('a', 5) == -1 && ''.indexOf('a') == -1 && ''.lastIndexOf('a') == -1
'😀ab'.substring(1) == 'ab' && '😀ab'.substring(0, 2) == '😀a' && 'a'.substring(1) == ''
'a=b=c'.split('=', 2) == ['a', 'b=c'] && 'a=b'.split('=', 0) == [] && 'a=b'.split('=', -1) == ['a', 'b']
'😀ab'.split('') == ['😀', 'a', 'b'] && 'abc'.split('', 2) == ['a', 'bc'] && ''.split(',') == ['']
'aaa'.replace('a', 'b', 2) == 'bba' && 'ab'.replace('', '-') == '-a-b-'
'Éa'.upperAscii() == 'ÉA' && 'ÉA'.lowerAscii() == 'Éa' && ' \ta\n'.trim() == 'a' && '  '.trim() == ''
['a', 'b'].join() == 'ab' && ['a', 'b'].join('-') == 'a-b' && strings.quote('a"\n') == '"a\\"\\n"'
'%s has %d, %.2f or %x%%'.format(['a', 2, 0.5, 255]) == 'a has 2, 0.50 or ff%'
'%s %s %s'.format([[1, 2], true, null]) == '[1, 2] true null'
'%s %s'.format([['a', 'b'], {'b': 'x', 'a': 'y'}]) == '["a", "b"] {"a":"y", "b":"x"}'

[1, 2].isSorted() && ![2, 1].isSorted() && ['b', 'a'].min() == 'a' && [1.5, 2.5].max() == 2.5
[1, 2].sum() == 3 && [duration('1s'), duration('1m')].sum() == duration('61s')
[1, 2, 1].indexOf(1) == 0 && [1, 2, 1].lastIndexOf(1) == 2 && [1].indexOf(2) == -1
sets.contains([1, 2], [2, 2]) && sets.equivalent([1, 1], [1]) && !sets.intersects([1], [2])
[1, 2, 3].slice(1, 2) == [2] && [1].slice(1, 1) == [] && [1, 2].reverse() == [2, 1]
[[1], [2, 3]].flatten() == [1, 2, 3] && [[[1]], [[2]]].flatten() == [[1], [2]] && [[[1]], [[2]]].flatten(2) == [1, 2]
[2, 1, 2].distinct() == [2, 1] && ['a', 'a'].distinct() == ['a'] && [[1], [1]].distinct() == [[1]]
[10, 9].sort() == [9, 10] && ['b', 'B', 'a'].sort() == ['B', 'a', 'b']
['ccc', 'a', 'bb'].sortBy(it, size(it)) == ['a', 'bb', 'ccc']
lists.range(3) == [0, 1, 2] && lists.range(0) == []

[5, 6].all(i, v, v == i + 5) && !{'a': 1}.all(k, v, k == 'b' || v == 2)
[5, 6].exists(i, v, i == 1 && v == 6) && !{'a': 1}.exists(k, v, v == 2)
[5, 5].existsOne(i, v, i == 1) && ![5, 5].exists_one(i, v, v == 5)
[0, 1].exists(i, v, 1 / v == 1) && ![0, 1].all(i, v, 1 / v == 2)
[5, 6].transformList(i, v, v * i) == [0, 6] && [5, 6].transformList(i, v, i > 0, v) == [6]
{'a': 1}.transformMap(k, v, v + 1) == {'a': 2} && [5, 6].transformMap(i, v, v > 5, v) == {1: 6}
{'a': 'b'}.transformMapEntry(k, v, {v: k}) == {'b': 'a'} && [5, 6].transformMapEntry(i, v, i > 0, {v: i}) == {6: 1}
[[1], [2]].all(i, v, v.all(j, w, w == i + j + 1) && v.all(i, v, i == 0))
[1].all(A, T, [2].exists(B, C, A + T + B + C == 3))

optional.of(1).value() == 1 && !optional.none().hasValue() && optional.of(1) != optional.of(2)
optional.of(1).orValue(1 / (self - 1)) == 1 && optional.of(1).or(optional.of(1 / (self - 1))).value() == 1
[dyn(0), dyn(''), dyn([]), dyn({}), dyn(false), dyn(0.0), dyn(0u), dyn(b''), dyn(null), dyn(duration('0s'))].all(it, !optional.ofNonZeroValue(it).hasValue())
[dyn(1), dyn('a'), dyn([0]), dyn(true), dyn(duration('1s'))].all(it, optional.ofNonZeroValue(it).hasValue())
optional.of(1).optMap(it, it + 1) == optional.of(2) && ![1][?3].optMap(it, it + 1).hasValue()
optional.of([1]).optFlatMap(it, it[?0]).value() == 1 && !optional.of([1]).optFlatMap(it, it[?1]).hasValue()
[?optional.of(1), 2, ?[1][?5]] == [1, 2] && 1 in [?optional.of(1)]
{?'a': optional.of(1), 'b': 2, ?'c': [1][?5]} == {'a': 1, 'b': 2}
[1, 2].first().value() == 1 && [1, 2].last().value() == 2 && ![1].filter(it, it > 1).last().hasValue()
optional.unwrap([optional.of(1), [1][?5]]) == [1] && [optional.of(1), [1][?5]].unwrapOpt() == [1]
[{'a': [1]}].first().a[0].value() == 1 && ![{'a': 1}].first().b.hasValue() && has([{'a': 1}].first().a)
[optional.of({'a': 1})].all(it, it.a.orValue(2) == 1 && it.?b.orValue(2) == 2 && !has(it.b))
{'a': null}.?a.hasValue() && 'a' in {'a': null}
!dyn(1).?a.hasValue()

quantity('1Ki') == quantity('1024') && quantity('1k').compareTo(quantity('1Ki')) == -1 && !isQuantity('1KB')
quantity('1').sub(quantity('1500m')).asApproximateFloat() == -0.5 && quantity('1k').sub(1).asInteger() == 999
sign(quantity('-1m')) == -1 && sign(quantity('0')) == 0 && quantity('2').isGreaterThan(quantity('1'))

ip('224.0.0.1').isLinkLocalMulticast() && ip('ff12::1').isLinkLocalMulticast() && !ip('224.0.1.1').isLinkLocalMulticast()
ip('::').isUnspecified() && ip('127.1.0.0').isLoopback() && ip('169.254.0.1').isLinkLocalUnicast()
string(ip('FD00:0::1')) == 'fd00::1' && !isIP('fe80::1%eth0') && ip('::1') == ip('0::1')
cidr('10.0.0.0/8').containsIP(ip('10.0.0.1')) && !cidr('10.0.0.0/8').containsIP('::1')
cidr('10.0.0.0/8').containsCIDR(cidr('10.1.0.0/16')) && string(cidr('10.0.0.1/8').masked()) == '10.0.0.0/8'

semver('1.2.3').major() == 1 && semver('1.2.3').patch() == 3 && semver('v1.02', true) == semver('1.2.0')
semver('1.0.0+a').compareTo(semver('1.0.0+b')) == 0 && semver('1.0.0-a').isLessThan(semver('1.0.0'))

!format.named('uuid').value().validate('123e4567-e89b-12d3-a456-426614174000').hasValue() && !format.named('a').hasValue()
format.date().validate('2030-02-30').hasValue() && !format.datetime().validate('2030-01-01T00:00:00Z').hasValue()
format.byte().validate('YWI').value().size() == 1 && !format.uri().validate('/a').hasValue()

1 < 1.5 && 2u > 1 && int('-1') == -1 && string(1.5) == '1.5' && bool('true') && double(1) == 1.0
timestamp('2030-01-01T00:00:00Z').getHours('+02:00') == 2 && duration('90m').getHours() == 1
`;

export const FAILING = lines`
'a'.find(['('][self - 1]) == ''
'ab'.charAt(3) == ''
'ab'.substring(2, 1) == ''
'ab'.indexOf('a', -1) == 0
[1].filter(it, it > 1).min() == 1
[1].slice(0, 2) == [1]
[[1]].flatten(-1) == [1]
[0, 1].existsOne(i, v, 1 / v == 1)
[1, 1].transformMapEntry(i, v, {v: i}) == {1: 1}
[1][?1].value() == 1
quantity('1KB') == quantity('1')
quantity('1000m').asInteger() == 1
url('a').getHost() == ''
url('/a?b#%zz').getHost() == ''
ip('10.0.0.01').family() == 4
cidr('10.0.0.0').prefixLength() == 32
semver('v1.0.0').major() == 1
9223372036854775807 + self > 0
`;

const quoted = (parts) => JSON.stringify(parts.join(''));
const ATOMS = [
  '',
  'a',
  'b',
  '.',
  '[ab]',
  '[^a]',
  '\\w',
  '(a|ab)',
  '(ab|a)',
  '(|a)',
  '(?i:A)',
  '(\\b)',
  '(^)',
  '(?m:$)',
];
const REPEATS = ['', '', '*', '+', '?', '*?', '+?', '{2}'];
const URL = [
  ['https://', 'HTTP://u:p@', 'a:', '/', '//', '///', ''],
  ['', 'Example.com', 'a:80', '[::1]', '[fe80::1%25en0]:1', 'a:'],
  ['', '/', '/a b', '/a%2Fb', '/a%2fb c', '/é', "/(a)!'*", '/../[a]'],
  ['', '?', '?a=1&a=2', '?a+b=%20&c', '?a=1;b=2&c=%zz&=d', '??a'],
  ['', '', '#a?b=c'],
];
const NAME = [
  ['', '', 'a', 'A', '1', 'a.b/', 'A/', '/'],
  ['', 'a', '-', '_', '.', 'b.c', 'a'.repeat(62)],
  ['', '', 'a', '-'],
];
const NAMES = ['dns1123Label', 'dns1123Subdomain', 'dns1035Label'].flatMap((it) => [it, `${it}Prefix`]);
const AMOUNTS = ['0', '1', '1.0', '1000m', '1.5k', '1.5Gi', '2Gi', '1Ei', '9E', '1e3', '0m', '1234567890123456789'];

/** The choices for each part of a case, and its expression. */
export const GENERATED = [
  [
    [['', 'aab ab', 'bAa\nb😀a', 'abab'], ATOMS.slice(1), REPEATS, ['', '', '|'], ATOMS.slice(1), REPEATS, ATOMS],
    ([text, ...pattern]) => `${quoted([text])}.findAll(${quoted(pattern)})`,
  ],
  [
    URL,
    (parts) =>
      `[url(${quoted(parts)})].map(it, [it.getScheme(), it.getHost(), it.getHostname(), it.getPort(), it.getEscapedPath()])`,
  ],
  [URL, (parts) => `url(${quoted(parts)}).getQuery()`],
  [
    NAME,
    (parts) =>
      `${JSON.stringify([...NAMES, 'qualifiedName', 'labelValue'])}.filter(it, format.named(it).value().validate(${quoted(parts)}).hasValue())`,
  ],
  [
    [
      ['', 'v'],
      ['1', '01', '00', ''],
      ['', '.2', '.02', '.'],
      ['', '.3', '.00', '.03'],
      ['', '', '-a.1', '-01', '+b'],
    ],
    (parts) => `[isSemver(${quoted(parts)}), isSemver(${quoted(parts)}, true)]`,
  ],
  [[AMOUNTS, ['add', 'sub'], AMOUNTS], ([a, sum, b]) => `quantity('${a}').${sum}(quantity('${b}')).asInteger()`],
];
