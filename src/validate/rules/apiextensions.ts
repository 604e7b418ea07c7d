// Upstream: ValidateCustomResourceDefinition.
import { all, forbidden, isEmpty, maxItems, oneOf, required, since, unique } from './checks.ts';
import { forbiddenKeywords, listTopology, onSchemas, rootSchema, structure } from './crd-schema.ts';
import type { Field } from './field.ts';
import { dnsSubdomain, dns1035Label, validName, type NameValidator } from './names.ts';
import { fields, on, rule, type Check, type Violations, type Rule } from './rule.ts';
import { reviewVersions } from './webhook-client.ts';

const CRD = 'apiextensions.v1.CustomResourceDefinition';
const SCALE = 'apiextensions.v1.CustomResourceSubresourceScale';
const COLUMN = 'apiextensions.v1.CustomResourceColumnDefinition';
const APPROVAL = 'api-approved.kubernetes.io';
const KINDS = ['CustomResourceDefinition.apiextensions.k8s.io'];

const kindName: NameValidator = (text) =>
  dns1035Label(text.toLowerCase()) && 'must be a letter and then at most 62 letters, digits or inner "-"';
const groupName: NameValidator = (text) =>
  dnsSubdomain(text) ?? (text.includes('.') ? undefined : 'must be a domain with a dot');

function crdName(crd: Field): Violations {
  const [name, plural, group] = [
    crd.at('metadata', 'name'),
    crd.at('spec', 'names', 'plural'),
    crd.at('spec', 'group'),
  ];
  const expected = `${plural.text}.${group.text}`;
  return (
    plural.isSet &&
    group.isSet &&
    name.text !== expected &&
    name.problem('a CRD is named after its plural and group', `name it ${expected}`)
  );
}

function approval(crd: Field): Violations {
  const [group, annotation] = [crd.at('spec', 'group'), crd.at('metadata', 'annotations', APPROVAL)];
  if (
    !/(^|\.)(k8s|kubernetes)\.io$/.test(group.text) ||
    /^unapproved|^[a-z][-+.a-z\d]*:\/\/[^/]/i.test(annotation.text)
  )
    return undefined;
  return (annotation.isSet ? annotation : group).problem(
    `the group ${group.text} belongs to Kubernetes, and needs its approval`,
    `use a domain of your own, or set the annotation ${APPROVAL} to the approval's URL or to "unapproved"`,
  );
}

function storageVersion(spec: Field): Violations {
  const stored = spec.at('versions').items.filter((version) => version.at('storage').value === true);
  return (
    stored.length !== 1 &&
    (stored[1]?.at('storage') ?? spec.at('versions')).problem(
      `exactly one version must have storage: true, not ${stored.length}`,
    )
  );
}

function deprecationWarning(warning: Field): Violations {
  if (!warning.parent!.at('deprecated').isSet) return warning.keyProblem('deprecationWarning needs deprecated: true');
  return (
    (!/^\P{C}+$/u.test(warning.text) || Buffer.byteLength(warning.text) > 256) &&
    warning.problem('deprecationWarning must be one line of 1 to 256 bytes')
  );
}

function conversion(it: Field): Violations {
  const webhook = it.at('webhook');
  if (it.at('strategy').text === 'Webhook')
    return [required('clientConfig')(webhook), reviewVersions(webhook.at('conversionReviewVersions'))];
  return ['clientConfig', 'conversionReviewVersions'].map((key) =>
    forbidden('unless strategy is Webhook')(webhook.at(key)),
  );
}

function pathUnder(...prefixes: string[]): Check {
  return (path) =>
    !isEmpty(path) &&
    !prefixes.some((prefix) => path.text.startsWith(prefix)) &&
    path.problem(`${path.name} must start with ${prefixes.map((it) => `"${it}"`).join(' or ')}`);
}

function selectableFields(list: Field): Violations {
  const root = list.parent!.at('schema', 'openAPIV3Schema');
  const child = (schema: Field, key: string): Field =>
    schema.at('properties').isSet ? schema.at('properties', key) : schema.at('additionalProperties');
  const isSelectable = ({ text }: Field): boolean =>
    /^\.(?!metadata\b)/.test(text) &&
    ['string', 'integer', 'boolean'].includes(text.split('.').slice(1).reduce(child, root).at('type').text);
  return [
    unique('jsonPath')(list),
    maxItems(8)(list),
    list.items
      .map((item) => item.at('jsonPath'))
      .map(
        (path) =>
          !isSelectable(path) &&
          path.problem('jsonPath must lead to a string, integer or boolean of the schema, outside metadata'),
      ),
  ];
}

export const APIEXTENSIONS_RULES: Rule[] = [
  rule('crd-names', [
    on(CRD, crdName),
    on(`${CRD}Spec group`, validName(groupName)),
    on(`${CRD}Spec scope`, oneOf('Namespaced', 'Cluster')),
    on(fields(`${CRD}Names`, ['plural', 'singular', 'shortNames[]', 'categories[]']), validName(dns1035Label)),
    on(`${CRD}Names kind`, validName(kindName)),
    on(
      `${CRD}Names listKind`,
      all(
        validName(kindName),
        (it) => it.text === it.parent!.at('kind').text && it.problem('listKind cannot be the same as kind'),
      ),
    ),
  ]),
  rule('crd-protected-group', [on(CRD, approval)]),
  rule('crd-versions', [
    on(`${CRD}Spec`, storageVersion),
    on(`${CRD}Spec versions`, unique('name')),
    on(
      `${CRD}Spec preserveUnknownFields`,
      forbidden('on a new CRD', 'set x-kubernetes-preserve-unknown-fields in the schema'),
    ),
    on(`${CRD}Version`, (version) => required('openAPIV3Schema')(version.at('schema'))),
    on(`${CRD}Version name`, validName(dns1035Label)),
    on(`${CRD}Version deprecationWarning`, deprecationWarning),
  ]),
  rule('crd-conversion', [
    on(`${CRD}Spec conversion`, conversion),
    on(`${CRD}Spec conversion.strategy`, oneOf('None', 'Webhook')),
  ]),
  rule('crd-field-path', [
    on(`${COLUMN} type`, oneOf('string', 'integer', 'number', 'boolean', 'date')),
    on(`${COLUMN} format`, oneOf('int32', 'int64', 'float', 'double', 'byte', 'date', 'date-time', 'password')),
    on(`${COLUMN} jsonPath`, pathUnder('.')),
    on(`${SCALE} specReplicasPath`, pathUnder('.spec.')),
    on(`${SCALE} statusReplicasPath`, pathUnder('.status.')),
    on(`${SCALE} labelSelectorPath`, pathUnder('.spec.', '.status.')),
    on(`${CRD}Version selectableFields`, since(31, selectableFields)),
  ]),
  rule('crd-schema', [onSchemas(all(structure, forbiddenKeywords)), on(`${CRD}Version`, rootSchema)]),
  rule('crd-list-type', [onSchemas(listTopology)]),
  rule('crd-value', [], { deferred: { kinds: KINDS, load: async () => (await import('./crd-values.ts')).CHECKS } }),
  rule('cel-expression', [], {
    deferred: {
      kinds: [
        ...KINDS,
        ...['ValidatingAdmissionPolicy', 'ValidatingWebhookConfiguration', 'MutatingWebhookConfiguration'].map(
          (kind) => `${kind}.admissionregistration.k8s.io`,
        ),
      ],
      load: async () => (await import('./cel-expressions.ts')).CHECKS,
    },
  }),
];
