// Where a template or a chart from outside the repository is published, and where its copy is kept.
import { posix } from 'node:path';
import { errorAt, InputError, withoutExcerpt } from '../findings/finding.ts';
import { urlCredentialsIn } from '../secrets/url-credentials.ts';
import { sha256 } from '../util/sha256.ts';
import { entriesOf, locationOf, nodeAt, type Sourced } from '../yaml/sourced.ts';
import { invalidAt } from './findings.ts';

export type GitPackage = { git: string; ref: string; path?: string };
export type OciPackage = { oci: string; path?: string };
export type RepositoryChart = { repo: string; name: string; version: string };
export type PackageAddress = GitPackage | OciPackage | RepositoryChart;

/** A template or a chart, as an app file names it. */
export interface Package {
  kind: 'template' | 'chart';
  address: PackageAddress;
  written: Sourced;
  /** From the repository's top. A template's copy is a folder, and a chart's an archive. */
  copy: string;
  pin: string;
}

export const VENDOR_FOLDER = 'vendor/keelson';
const VENDORED = /^vendor\/keelson\/[^/]+-[0-9a-f]{8}(\.tgz|\.pin)?(\/|$)/;

/** By the key that tells them apart. */
const FORMS = {
  git: { required: ['ref'], optional: ['path'] },
  oci: { required: [], optional: ['path'] },
  repo: { required: ['name', 'version'], optional: [] },
} satisfies Record<string, Record<string, string[]>>;

const OCI_REFERENCE =
  /^(?:oci:\/\/)?(\w[\w.-]*(?::\d+)?\/[a-z\d][a-z\d._/-]*)(?=[:@])(?::(\w[\w.-]*))?(?:@(sha256:[0-9a-f]{64}))?$/;

const EXPECTED: Record<string, [pattern: RegExp, what: string]> = {
  git: [/^((https?|ssh|git|file):\/\/|\w[\w.-]*@[\w.-]+:|\/)[^?#\n]+$/, "a repository's URL"],
  ref: [/^(?!.*\.\.)\w[\w./+@-]*$/, 'a tag, a branch or a commit'],
  path: [/^(?!\/|(.*\/)?\.\.(\/|$))[^\\]+$/, 'a folder inside what is fetched'],
  oci: [OCI_REFERENCE, 'REGISTRY/NAME:TAG or REGISTRY/NAME@sha256:DIGEST'],
  repo: [/^(https?|oci):\/\/[^?#\s]+$/, 'a URL that starts with https://, http:// or oci://'],
  name: [/^\w[\w./-]*$/, "a chart's name"],
  version: [/^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/, 'one exact version, such as 2.1.0'],
};

/** Whether a path from the repository's top is, or lies in, a copy or a pin. Anything else in that folder is the user's. */
export function isVendored(path: string): boolean {
  return VENDORED.test(path);
}

/** Reads a map that has passed the app file's schema, which cannot require any key: an environment may set `ref` alone. */
export function readPackage(written: Sourced, kind: Package['kind']): Package {
  checkKeys(written, kind);
  for (const [key, { node }] of entriesOf(written)) {
    const [pattern, what] = EXPECTED[key]!;
    if (holdsLogin(key, node.value as string)) {
      const location = withoutExcerpt(locationOf(written));
      const hint = 'log in with git, oras or helm instead';
      throw new InputError([errorAt(location, 'invalid-value', `${key} holds a password`, hint)]);
    }
    if (!pattern.test(node.value as string)) throw invalidAt(node, 'invalid-value', `${key} must be ${what}`);
  }
  const { path = '.', ...rest } = written.value as PackageAddress & { path?: string };
  const folder = posix.join(path, '.');
  const address = { ...rest, ...(folder !== '.' && { path: folder }) };
  const stem = `${VENDOR_FOLDER}/${stemOf(kind, address)}`;
  return { kind, address, written, copy: kind === 'chart' ? `${stem}.tgz` : stem, pin: `${stem}.pin` };
}

/** An address is printed and pinned. It may lack its scheme, and a token may stand for the user. */
function holdsLogin(key: string, address: string): boolean {
  const isBare = ['git', 'oci', 'repo'].includes(key) && !address.includes('://');
  const login = isBare ? /^[^/:]*:.*@(?!sha256:)/ : /^\w+:\/\/[^/]*:[^/]*@(?!sha256:)/;
  return login.test(address) || urlCredentialsIn(address).length > 0;
}

function checkKeys(written: Sourced, kind: Package['kind']): void {
  const forms = kind === 'chart' ? (['git', 'oci', 'repo'] as const) : (['git', 'oci'] as const);
  const form = forms.find((key) => nodeAt(written, key));
  if (!form) throw invalidAt(written, 'component', `this ${kind} has no address`, `give it one of ${forms.join(', ')}`);
  const { required, optional } = FORMS[form];
  for (const [name, { key }] of entriesOf(written)) {
    if ([form, ...required, ...optional].includes(name)) continue;
    throw invalidAt(key, 'component', `${name} does not go with ${form}`, 'in an environment, null removes a key');
  }
  const missing = required.filter((key) => !nodeAt(written, key));
  if (missing.length > 0) throw invalidAt(written, 'component', `${form} needs ${missing.join(' and ')} beside it`);
}

export function parseOciReference(reference: string): { repository: string; tag?: string; digest?: string } {
  const [, repository, tag, digest] = OCI_REFERENCE.exec(reference)!;
  return { repository: repository!, ...(tag && { tag }), ...(digest && { digest }) };
}

/** `web-v1.2.0-1a2b3c4d`. The hash keeps apart addresses that share a name and a version. Stored copies depend on it. */
function stemOf(kind: Package['kind'], address: PackageAddress): string {
  const { place, path, version } = partsOf(address);
  const name = posix.basename(path ?? place, '.git');
  const hash = sha256([kind, place, path, version].join('\n'));
  return `${`${name}-${version}`.replace(/[^\w.-]/g, '-').slice(0, 60)}-${hash.slice(0, 8)}`;
}

function partsOf(address: PackageAddress): { place: string; path?: string | undefined; version: string } {
  if ('git' in address) return { place: address.git, path: address.path, version: address.ref };
  if ('repo' in address)
    return { place: address.repo.replace(/\/$/, ''), path: address.name, version: address.version };
  const { repository, tag, digest } = parseOciReference(address.oci);
  return { place: repository, path: address.path, version: [tag, digest].filter(Boolean).join('@') };
}

/** `web v1.2.0 from https://git.example.com/acme/templates`. */
export function describePackage(address: PackageAddress): string {
  const { place, path, version } = partsOf(address);
  return path ? `${path} ${version} from ${place}` : `${place} ${version}`;
}
