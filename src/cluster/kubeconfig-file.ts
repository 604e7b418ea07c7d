// Reads one kubeconfig. It holds credentials, so no message quotes it.
import { readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { decodeText } from '../files/decode.ts';
import { systemCause } from '../files/disk.ts';
import { expectPath } from '../files/path-text.ts';
import { SourceText } from '../files/source-text.ts';
import { isError } from '../findings/finding.ts';
import { NoAnswerError } from '../util/errors.ts';
import { isObject, type Json, type JsonObject, own } from '../util/json.ts';
import { readYaml } from '../yaml/read.ts';

export interface Kubeconfig {
  currentContext: string | undefined;
  contexts: Named<TypeOf<typeof SHAPES.context>>[];
  clusters: Named<ClusterEntry>[];
  users: Named<UserEntry>[];
}

export type Named<T> = [name: string, entry: T];

export const TOKEN_FILE = 'the token file';
const PATH_KEYS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];
const REPAIR = 'repair the file, or name another with --kubeconfig';

/** A value's type by example: `''`, `true`, `[item]`, or a map whose key `*` stands for any other. */
type Shape = string | boolean | [Shape] | { [key: string]: Shape };

/** The TypeScript type that a shape describes. Every field is optional. */
type TypeOf<S> = S extends boolean
  ? boolean
  : S extends [infer Item]
    ? TypeOf<Item>[]
    : { [K in keyof S]?: TypeOf<S[K]> };

const strings = <Key extends string>(...keys: Key[]): Record<Key, string> =>
  Object.fromEntries(keys.map((key) => [key, ''])) as Record<Key, string>;

const SHAPES = {
  context: strings('cluster', 'user', 'namespace'),
  cluster: {
    ...strings('server', 'certificate-authority', 'certificate-authority-data', 'tls-server-name', 'proxy-url'),
    'insecure-skip-tls-verify': true,
    'disable-compression': true,
    extensions: [strings('name')],
  },
  user: {
    ...strings('token', 'tokenFile', 'username', 'password', 'as', 'as-uid'),
    ...strings('client-certificate', 'client-certificate-data', 'client-key', 'client-key-data'),
    'as-groups': [''],
    'as-user-extra': { '*': [''] },
    'auth-provider': { config: strings('id-token') },
    exec: {
      ...strings('apiVersion', 'command', 'installHint', 'interactiveMode'),
      provideClusterInfo: true,
      args: [''],
      env: [strings('name', 'value')],
    },
  },
} satisfies Record<string, Shape>;

export type ClusterEntry = TypeOf<typeof SHAPES.cluster>;
export type UserEntry = TypeOf<typeof SHAPES.user>;
export type ExecEntry = NonNullable<UserEntry['exec']>;

export function readKubeconfig(file: string): Kubeconfig {
  const text = decodeText(readNamedFile(file, 'the kubeconfig'), file);
  const { documents, findings } = readYaml(new SourceText(file, text), 'kubectl');
  const error = findings.find(isError);
  if (error) throw new NoAnswerError(`${file}:${error.line}:${error.column}: the kubeconfig is not valid YAML`, REPAIR);
  const config = documents[0]?.value ?? {};
  if (!isObject(config)) throw new NoAnswerError(`${file} is not a kubeconfig`, REPAIR);
  const current = config['current-context'];
  return {
    currentContext: typeof current === 'string' && current !== '' ? current : undefined,
    contexts: entriesOf(config, 'context', file),
    clusters: entriesOf(config, 'cluster', file),
    users: entriesOf(config, 'user', file),
  };
}

/** A kubeconfig, or a file that one names. These lie outside the repository, so no file tree confines them. */
export function readNamedFile(file: string, role: string): Uint8Array {
  try {
    return readFileSync(file);
  } catch (error) {
    expectPath(file, `the path of ${role}`);
    // A token in place of its file looks like any other name.
    const name = role === TOKEN_FILE ? 'that the kubeconfig names' : file;
    throw new NoAnswerError(`cannot read ${role} ${name}: ${systemCause(error)}`, 'check the path and its permissions');
  }
}

export function readNamedLine(file: string, role: string): string {
  return new TextDecoder().decode(readNamedFile(file, role)).trim();
}

function entriesOf(config: JsonObject, section: keyof typeof SHAPES, file: string): Named<JsonObject>[] {
  const malformed = (): Error =>
    new NoAnswerError(`${file}: ${section}s must be a list of entries with a name and a ${section}`, REPAIR);
  const items = config[`${section}s`] ?? [];
  if (!Array.isArray(items)) throw malformed();
  return items.map((item) => {
    if (!isObject(item) || typeof item.name !== 'string') throw malformed();
    const entry = item[section] ?? {};
    if (!isObject(entry)) throw malformed();
    const typeError = firstTypeError(entry, SHAPES[section], section);
    if (typeError) throw new NoAnswerError(`${file}: in ${section} ${item.name}, ${typeError}`, REPAIR);
    return [item.name, withAbsolutePaths(entry, dirname(file))];
  });
}

function firstTypeError(value: Json, shape: Shape, path: string): string | undefined {
  if (typeof shape !== 'object') return typeof value === typeof shape ? undefined : `${path} must be a ${typeof shape}`;
  if (Array.isArray(shape)) {
    if (!Array.isArray(value)) return `${path} must be a list`;
    return value.map((item, index) => firstTypeError(item, shape[0], `${path}[${index}]`)).find(Boolean);
  }
  if (!isObject(value)) return `${path} must be a map`;
  const errors = Object.entries(value).map(([key, item]) => {
    const expected = own(shape, key) ?? shape['*'];
    return item === null || expected === undefined ? undefined : firstTypeError(item, expected, `${path}.${key}`);
  });
  return errors.find(Boolean);
}

/** A path is relative to the kubeconfig that holds it; a bare command is looked up on PATH. */
function withAbsolutePaths(entry: JsonObject, folder: string): JsonObject {
  const result = { ...entry };
  for (const key of PATH_KEYS) {
    const path = entry[key];
    if (typeof path === 'string' && path !== '') result[key] = resolve(folder, path);
  }
  const { exec } = entry;
  if (isObject(exec) && typeof exec.command === 'string' && exec.command !== basename(exec.command)) {
    result.exec = { ...exec, command: resolve(folder, exec.command) };
  }
  return result;
}
