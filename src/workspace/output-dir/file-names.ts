import { groupKindOf, type KubeObject } from '../../kube/object.ts';
import { sha256 } from '../../util/sha256.ts';

/** Well below the 255 bytes of a file name, which leaves room for the folders in Windows' 260 of a path. */
const LONGEST_STEM = 120;
const UNPORTABLE = /[^a-z0-9.-]/g;
/** Windows takes `aux.example.com_web.yaml` for a device. */
const DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)\./;
/** kubectl applies a folder in the order of its names, and other objects need these. */
const FIRST = new Set(['Namespace', 'CustomResourceDefinition.apiextensions.k8s.io']);

/** A distinct file name for each object, without the extension. It depends on no other object, unless that has the same name. */
export function fileStems(objects: readonly KubeObject[]): string[] {
  return distinct(objects.map(stemOf));
}

/** One portable step of a path. An altered name gets a hash of the real one, as a file's does. */
export function folderNameOf(name: string): string {
  const portable = name
    .toLowerCase()
    .replace(/[^\w-]/g, '-')
    .replace(/^(con|prn|aux|nul|com\d|lpt\d)$/, '$1-')
    .slice(0, LONGEST_STEM);
  return portable === name && name !== '' ? name : `${portable}_${sha256(name).slice(0, 8)}`;
}

/** Numbers the second and later uses of a name. */
export function distinct(stems: readonly string[]): string[] {
  const taken = new Set<string>();
  const repeats = new Map<string, number>();
  return stems.map((stem) => {
    let free = stem;
    while (taken.has(free)) {
      const number = (repeats.get(stem) ?? 1) + 1;
      repeats.set(stem, number);
      free = `${stem}__${number}`;
    }
    taken.add(free);
    return free;
  });
}

/** `deployment.apps_shop_web`. Where the name had to be altered, a hash of the real one keeps it apart from others. */
function stemOf(object: KubeObject): string {
  const { name, generateName, namespace } = object.metadata;
  const kind = groupKindOf(object);
  const parts = [kind.toLowerCase(), ...(namespace ? [namespace] : []), name || generateName || ''].map(String);
  const portable = parts.map((part) => part.toLowerCase().replace(UNPORTABLE, '-'));
  const stem = portable.join('_').replace(DEVICE, '$1-').slice(0, LONGEST_STEM);
  const prefix = FIRST.has(kind) ? '0_' : '';
  if (name && stem === parts.join('_') && portable.every((part, index) => part === parts[index])) return prefix + stem;
  const hash = sha256(JSON.stringify([...parts, Boolean(name)]));
  return `${prefix}${stem}_${hash.slice(0, 8)}`;
}
