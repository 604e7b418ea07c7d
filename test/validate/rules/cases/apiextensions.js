import { joined, variants } from '../../../support/rule-cases.js';
import { widgetCrd } from '../../../support/widget.js';

const text = { type: 'string' };
const object = (properties, more) => ({ type: 'object', properties, ...more });
const crd = widgetCrd(object({ spec: object({ size: text }) }));
const [version] = crd.spec.versions;
const set = (path, ...values) => values.map((value) => ({ [path]: value }));
const inVersion = (path, ...values) => set(`spec.versions[0].${path}`, ...values);
const inRoot = (path, ...values) => inVersion(`schema.openAPIV3Schema.${path}`, ...values);
const field = (...schemas) => inRoot('properties.spec', ...schemas);
const group = (name, approval) => ({
  'spec.group': name,
  metadata: { name: `widgets.${name}`, annotations: { 'api-approved.kubernetes.io': approval } },
});
const webhook = { clientConfig: { url: 'https://127.0.0.1:1' }, conversionReviewVersions: ['v1'] };
const column = (...edits) =>
  inVersion(
    'additionalPrinterColumns',
    ...edits.map((it) => [{ name: 'Size', type: 'string', jsonPath: '.spec.size', ...it }]),
  );
const scale = (...edits) =>
  inVersion(
    'subresources.scale',
    ...edits.map((it) => ({ specReplicasPath: '.spec.a', statusReplicasPath: '.status.a', ...it })),
  );
const selectable = (...paths) =>
  inVersion(
    'selectableFields',
    paths.map((jsonPath) => ({ jsonPath })),
  );
const open = { 'x-kubernetes-preserve-unknown-fields': true };
const embedded = { type: 'object', 'x-kubernetes-embedded-resource': true };
const intOrString = { 'x-kubernetes-int-or-string': true, anyOf: [{ type: 'integer' }, text] };
const list = (type, items, keys) => ({
  type: 'array',
  items,
  'x-kubernetes-list-type': type,
  'x-kubernetes-list-map-keys': keys,
});
const named = object({ name: text }, { required: ['name'] });
const cel = (...rules) =>
  field(
    ...rules.map((it) =>
      object({ size: text, 'max-size': text, namespace: text }, { 'x-kubernetes-validations': [it] }),
    ),
  );
const integer = { type: 'integer' };
const array = (items, maxItems) => ({ type: 'array', items, maxItems });
const ruled = (schema, rule) => ({ ...schema, 'x-kubernetes-validations': [{ rule }] });
const immutable = { ...text, maxLength: 9, 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] };
const listOf = (type, keys) => ({ ...list(type, { ...named, properties: { name: immutable } }, keys), maxItems: 9 });
const policy = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingAdmissionPolicy',
  metadata: { name: 'example' },
  spec: {
    matchConstraints: {
      resourceRules: [{ operations: ['*'], apiGroups: [''], apiVersions: ['v1'], resources: ['pods'] }],
    },
    validations: [{ expression: 'true' }],
  },
};

export const cases = {
  'crd-names': variants(
    crd,
    [
      ...set('metadata.name', 'widget.example.com'),
      group('example'),
      ...set('spec.scope', 'Global'),
      ...set('spec.names.singular', 'Widget'),
      ...set('spec.names.shortNames', ['1w']),
      ...set('spec.names.categories', ['a_b']),
      ...set('spec.names.kind', 'Wid get'),
      ...set('spec.names.listKind', 'Widget'),
    ],
    set('spec.names.kind', 'my-widget'),
  ),
  'crd-protected-group': variants(
    crd,
    [group('a.k8s.io'), group('kubernetes.io', 'yes')],
    [group('a.x-k8s.io'), group('a.k8s.io', 'unapproved, a trial'), group('a.k8s.io', 'https://127.0.0.1/1')],
  ),
  'crd-versions': variants(
    crd,
    [
      ...inVersion('storage', false),
      ...set('spec.versions[1]', { ...version, name: 'v2' }, { ...version, storage: false }),
      ...inVersion('name', '1'),
      ...inVersion('schema', undefined),
      ...set('spec.preserveUnknownFields', true),
      ...inVersion('deprecationWarning', 'old'),
      ...set('spec.versions[0]', { ...version, deprecated: true, deprecationWarning: 'a'.repeat(257) }),
    ],
    [
      ...set('spec.preserveUnknownFields', false),
      ...set('spec.versions[0]', { ...version, deprecated: true, deprecationWarning: 'a'.repeat(256) }),
    ],
  ),
  'crd-conversion': variants(
    crd,
    set(
      'spec.conversion',
      { strategy: 'Auto' },
      { strategy: 'Webhook' },
      { strategy: 'None', webhook },
      { strategy: 'Webhook', webhook: { ...webhook, conversionReviewVersions: ['v2'] } },
    ),
    set('spec.conversion', { strategy: 'Webhook', webhook }),
  ),
  'crd-field-path': variants(
    crd,
    [
      ...column({ type: 'text' }, { format: 'uri' }, { jsonPath: 'spec.size' }),
      ...scale({ specReplicasPath: '.a' }, { statusReplicasPath: '.spec.a' }, { labelSelectorPath: '.a' }),
      ...selectable('.spec'),
      ...selectable('.spec.colour'),
      ...selectable('.spec.size', '.spec.size'),
    ],
    [...column({}), ...scale({ labelSelectorPath: '.status.b' }), ...selectable('.spec.size')],
  ),
  'crd-schema': variants(
    crd,
    [
      ...field(
        {},
        { type: 'int' },
        { type: 'object', additionalProperties: 'string' },
        { type: 'array' },
        { type: 'array', items: [text] },
        { type: 'array', items: text, uniqueItems: true },
        { type: 'array', items: {} },
        { ...text, $ref: '#/a' },
        object({ a: text }, { additionalProperties: false }),
        object({ a: text }, { additionalProperties: text }),
        { type: 'object', patternProperties: { a: text } },
        { ...text, 'x-kubernetes-preserve-unknown-fields': false },
        { ...intOrString, ...open },
        embedded,
        { ...embedded, ...open, type: 'string' },
        { ...text, anyOf: [text] },
        object({ a: text }, { not: { properties: { a: { description: 'a' } } } }),
      ),
      ...inRoot('type', 'string', undefined),
      ...inRoot('nullable', true),
      ...inRoot('properties.kind', { type: 'integer' }),
      ...inRoot('oneOf', [{ properties: { other: { minLength: 1 } } }]),
      ...inRoot('properties.metadata', object({ labels: { type: 'object' } }), { type: 'object', description: 'a' }),
      { ...inRoot('anyOf', [{ required: ['spec'] }])[0], ...inVersion('subresources.status', {})[0] },
    ],
    [
      ...field(
        open,
        intOrString,
        { 'x-kubernetes-int-or-string': true, allOf: [{ anyOf: intOrString.anyOf }] },
        { ...embedded, ...open },
        object({ a: text }, { additionalProperties: true }),
        { type: 'array', items: text, uniqueItems: false },
        { type: 'object', additionalProperties: false },
        object({ a: text }, { oneOf: [{ properties: { b: { minLength: 1 } } }] }),
        object({ type: text, properties: text, items: text, default: text, id: text }),
      ),
      ...inRoot('properties.metadata', object({ name: { ...text, maxLength: 9 } })),
      ...inRoot('anyOf', [{ required: ['spec'] }]),
      ...inVersion('schema.openAPIV3Schema', open),
    ],
  ),
  'crd-list-type': variants(
    crd,
    field(
      list('bag', text),
      { ...text, 'x-kubernetes-list-type': 'set' },
      { ...text, 'x-kubernetes-map-type': 'atomic' },
      { ...named, 'x-kubernetes-map-type': 'set' },
      list('set', named),
      list('set', { ...text, nullable: true }),
      list('atomic', named, ['name']),
      list('map', named),
      list('map', text, ['name']),
      list('map', named, ['id']),
      list('map', named, ['name', 'name']),
      list('map', object({ name: text }), ['name']),
      list('map', { ...named, properties: { name: named } }, ['name']),
    ),
    field(
      list('map', named, ['name']),
      list('map', object({ name: { ...text, default: '' } }), ['name']),
      list('set', { ...named, 'x-kubernetes-map-type': 'atomic' }),
      list('set', list(undefined, text)),
    ),
  ),
  'crd-value': variants(
    crd,
    field(
      { ...text, pattern: '(?=a)' },
      { type: 'array', items: { ...text, maxLength: '5' } },
      { ...text, not: { pattern: '[' } },
      { ...text, default: 1 },
      { ...text, enum: ['a'], default: 'b' },
      { ...named, default: { name: 'a', b: 1 } },
      { ...named, default: {} },
      { ...named, properties: { name: { ...text, default: 'a' } }, default: {} },
    ),
    field(
      { ...text, pattern: '(?i)^\\pL[[:alpha:]]\\z' },
      { ...intOrString, default: 1 },
      { type: 'object', ...open, default: { a: 1 } },
      { ...text, default: null },
    ),
  ),
  'cel-expression': joined(
    variants(
      crd,
      field(
        ruled(integer, "self == 'large'"),
        ruled(integer, 'self == 1.0'),
        ruled(integer, "self.matches('a')"),
        ruled(integer, 'self'),
        ruled(integer, 'size(self) > 0'),
        ruled(object({ a: text }), 'has(self.a) && self.a'),
        ruled({ ...text, format: 'duration' }, "self < '1h'"),
        ruled(array(integer, 9), "self.all(it, it + '' == '')"),
        ruled(array(integer, 9), "'a' in self"),
        ruled(array(text), 'self.all(a, self.exists_one(b, a == b))'),
        ruled(array(text), "self.all(it, it.matches('^[a-z]+$'))"),
        array(ruled(text, "self.matches('^[a-z]+$')")),
        ruled(array(integer, 4000), 'self.all(it, it in self)'),
      ),
      field(
        ruled(integer, 'self < 1.5 && double(self) == 1.0'),
        ruled(intOrString, "self == 'large' || self == 1"),
        ruled({ ...text, format: 'date-time' }, "self + duration('1h') > self"),
        ruled(array(integer, 9), 'self[?0] == optional.of(1) && self.all(it, self.all(i, it, it > i))'),
        ruled(array({ ...text, maxLength: 63 }, 100), 'self.all(a, self.exists_one(b, a == b))'),
        array(ruled({ ...text, maxLength: 63 }, "self.matches('^[a-z]+$')"), 100),
        ruled(text, "self.matches('^[a-z]+$')"),
        ruled(array(integer, 3000), 'self.all(it, it in self)'),
      ),
    ),
    variants(
      crd,
      cel(
        { rule: 'self.size ==' },
        { rule: 'size == ""' },
        { rule: 'true', messageExpression: 'Self.size' },
        { rule: 'self.sise == ""' },
        { rule: 'self.?sise.hasValue()' },
        { rule: 'true', messageExpression: '"a' },
        { rule: 'true', message: 'a\nb' },
        { rule: 'true ||\nfalse' },
      ),
      cel(
        { rule: 'self.max__dash__size == self.__namespace__' },
        { rule: 'self.?size.orValue("") == ".?"' },
        { rule: '[?self.?size].size() == 1' },
        { rule: 'true // why\n' },
        { rule: '[1].all(n, type(n) == int) && sets.contains([1], [1]) && optional.of(1).hasValue()' },
      ),
    ),
    variants(
      crd,
      [
        ...field(listOf('atomic')),
        ...cel(
          { rule: 'true', optionalOldSelf: true },
          { rule: 'true', fieldPath: 'size' },
          { rule: 'true', fieldPath: '.sise' },
        ),
      ],
      [
        ...field(listOf('map', ['name']), object({ items: immutable })),
        ...cel({ rule: 'oldSelf.hasValue()', optionalOldSelf: true, fieldPath: '.max-size' }),
      ],
    ),
    variants(
      policy,
      set('spec.validations[0].expression', 'object.a = 1', 'obj.a == 1', 'variables.size == 1'),
      set('spec.validations[0].expression', 'object.?metadata.labels[?"a"].hasValue()', '{"a": 1,}.all(k, v, v > -1)'),
    ),
  ),
};
