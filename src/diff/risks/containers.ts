import { parseImage, type Image } from '../../kube/image.ts';
import type { KubeObject } from '../../kube/object.ts';
import { podPathOf } from '../../kube/workload.ts';
import { mapsAt, textAt } from '../../util/field-path.ts';
import { mapsIn, type JsonObject } from '../../util/json.ts';

export interface Container {
  name: string;
  image: Image;
  /** The command and its arguments, with the variables that the manifest states filled in. */
  words: string[];
  /** A variable whose value is elsewhere stands for itself: `$(NAME)`. */
  env: ReadonlyMap<string, string>;
}

const known = new WeakMap<KubeObject, readonly Container[]>();

/** The containers of whatever runs pods, with the init containers last. Most risks ask, so each object is read once. */
export function containersOf(object: KubeObject): readonly Container[] {
  if (!known.has(object)) known.set(object, readAll(object));
  return known.get(object)!;
}

function readAll(object: KubeObject): Container[] {
  const pod = podPathOf(object);
  if (!pod) return [];
  return ['containers', 'initContainers'].flatMap((list) => mapsAt(object, ...pod, 'spec', list)).map(read);
}

function read(container: JsonObject): Container {
  const env = new Map<string, string>();
  const expand = (text: string): string =>
    text.replace(/\$\(([\w.-]+)\)/g, (whole, name: string) => env.get(name) ?? whole);
  for (const { name, value } of mapsIn(container.env)) {
    // Variables are not expanded in one another, since a chain of them can double in length at each step.
    if (typeof name === 'string') env.set(name, typeof value === 'string' ? value : `$(${name})`);
  }
  const written = [container.command, container.args].flat().filter((word) => typeof word === 'string');
  return {
    name: textAt(container, 'name'),
    image: parseImage(textAt(container, 'image')),
    words: splitScript(written.map(expand)),
    env,
  };
}

/** The script of `sh -c` counts as its words. */
function splitScript(words: string[]): string[] {
  const isShell = /(^|\/)(ba|a|da)?sh$/.test(words[0] ?? '');
  return isShell ? words.flatMap((word) => word.replace(/["']/g, '').split(/[\s\\]+/)) : words;
}

/** Whether it runs a program: by its image, by its command, or behind a wrapper that passes it `typicalFlag`. */
export function runs(container: Container, program: string, typicalFlag: string): boolean {
  const { image, words } = container;
  const isProgram = (path = ''): boolean => path === program || path.endsWith(`/${program}`);
  return (
    isProgram(image.repository.replace(/-(amd64|arm64|arm|ppc64le|s390x)$/, '')) ||
    isProgram(words[0]) ||
    (words.some((word) => isProgram(word)) && flagValues(container, typicalFlag).length > 0)
  );
}

export function apiServerIn(containers: readonly Container[]): Container | undefined {
  const candidates = containers.filter((it) => runs(it, 'kube-apiserver', 'etcd-servers'));
  // A helper may borrow the image, so the one that is given a store comes first.
  return candidates.find((it) => flagValues(it, 'etcd-servers').length > 0) ?? candidates[0];
}

/** Every value of a flag, written as `--name=value` or `--name value`. */
export function flagValues({ words }: Container, name: string): string[] {
  const flag = `--${name}`;
  return words.flatMap((word, index) => {
    if (word === flag) return words[index + 1] ?? [];
    return word.startsWith(`${flag}=`) ? word.slice(flag.length + 1) : [];
  });
}

/** The items of a flag that is a comma-separated list, and may repeat. */
export function flagItems(container: Container, name: string): string[] {
  return flagValues(container, name)
    .flatMap((value) => value.split(','))
    .filter(Boolean);
}
