// Reads one kubeconfig. It holds credentials, so no message quotes it.
import { readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { LineCounter, parseDocument } from 'yaml';
import { decodeText } from '../files/decode.ts';
import { systemCause } from '../files/disk.ts';
import { NoAnswerError } from '../files/errors.ts';
import { isObject, type Json, type JsonObject } from '../manifest/json.ts';
import type { ClusterEntry, UserEntry } from './target.ts';

export interface Kubeconfig {
  currentContext: string | undefined;
  contexts: Named<{ cluster?: string; user?: string; namespace?: string }>[];
  clusters: Named<ClusterEntry>[];
  users: Named<UserEntry>[];
}

export type Named<T> = [name: string, entry: T];

const PATH_KEYS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];
const REPAIR = 'repair the file, or name another with --kubeconfig';

export function readKubeconfig(file: string): Kubeconfig {
  const config = parse(decodeText(readNamedFile(file, 'the kubeconfig'), file), file) ?? {};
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
export function readNamedFile(file: string, role: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw new NoAnswerError(`cannot read ${role} ${file}: ${systemCause(error)}`, 'check the path and its permissions');
  }
}

function parse(text: string, file: string): Json {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, uniqueKeys: false });
  const invalid = (place: string): Error => new NoAnswerError(`${place}: the kubeconfig is not valid YAML`, REPAIR);
  const [error] = document.errors;
  if (error) {
    const { line, col } = lineCounter.linePos(error.pos[0]);
    throw invalid(`${file}:${line}:${col}`);
  }
  try {
    return document.toJS() as Json;
  } catch {
    throw invalid(file);
  }
}

function entriesOf(config: JsonObject, section: string, file: string): Named<JsonObject>[] {
  const malformed = (): Error =>
    new NoAnswerError(`${file}: ${section}s must be a list of entries with a name and a ${section}`, REPAIR);
  const items = config[`${section}s`] ?? [];
  if (!Array.isArray(items)) throw malformed();
  return items.map((item) => {
    if (!isObject(item) || typeof item.name !== 'string') throw malformed();
    const entry = item[section] ?? {};
    if (!isObject(entry)) throw malformed();
    return [item.name, withAbsolutePaths(entry, dirname(file))];
  });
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
