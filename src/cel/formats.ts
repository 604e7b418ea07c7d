import { celFunc, celList, CelScalar, type CelFunc } from '@bufbuild/cel';
import { formatNamed, type Format } from '../schema/formats.ts';
import { contentOf, methods, opaque, textOf } from './opaque.ts';
import { optional } from './optional.ts';

const { DYN, STRING } = CelScalar;

const LABEL = formatNamed('k8s-short-name')!;
const SUBDOMAIN = formatNamed('k8s-long-name')!;
const NAME_PART = /^[a-z\d](?:[-\w.]{0,61}[a-z\d])?$/i;

const DNS_NAMES: Record<string, Format> = {
  dns1123Label: LABEL,
  dns1123Subdomain: SUBDOMAIN,
  dns1035Label: {
    description: `${LABEL.description} that starts with a letter`,
    test: (text) => /^[a-z]/.test(text) && LABEL.test(text),
  },
};

/** Upstream: `maskTrailingDash`, which also hides the character before the dash. */
function prefixOf(name: Format): Format {
  return { description: `the start of ${name.description}`, test: (text) => name.test(text.replace(/.-$/s, 'a')) };
}

function isQualifiedName(text: string): boolean {
  const slash = text.indexOf('/');
  return NAME_PART.test(text.slice(slash + 1)) && (slash < 0 || SUBDOMAIN.test(text.slice(0, slash)));
}

const NAMED = new Map<string, Format>([
  ...Object.entries(DNS_NAMES),
  ...Object.entries(DNS_NAMES).map(([name, format]) => [`${name}Prefix`, prefixOf(format)] as const),
  ['qualifiedName', { description: 'a name such as example.com/my-name', test: isQualifiedName }],
  ['labelValue', { description: 'a label value', test: (text) => text === '' || NAME_PART.test(text) }],
  ...['uri', 'uuid', 'byte', 'date', 'datetime'].map((name) => [name, formatNamed(name)!] as const),
]);

/** Upstream: Format in apiserver's cel/library. The complaints are in keelson's words. */
export const FORMATS: CelFunc[] = [
  ...Array.from(NAMED.keys(), (name) => celFunc(`format.${name}`, [], DYN, () => opaque('format', name))),
  celFunc('format.named', [STRING], DYN, (name) => optional(NAMED.has(name) ? opaque('format', name) : undefined)),
  ...methods((value) => NAMED.get(contentOf('format', value) as string)!, {
    validate: (format, text) =>
      optional(format.test(textOf(text)) ? undefined : celList([`must be ${format.description}`])),
  }),
];
