// The images that a change replaces, adds or removes. They are read from the masked changes, so none holds a secret.
import type { Change } from '../../diff/change.ts';
import { parseImage } from '../../kube/image.ts';
import { groupBy } from '../../util/group.ts';
import type { Json } from '../../util/json.ts';
import type { AppChange } from './groups.ts';

interface Move {
  image: string;
  /** A tag or the start of a digest. A new image has no `from`, and a removed one no `to`. */
  from: string | undefined;
  to: string | undefined;
}

export interface ImageChange extends Move {
  members: AppChange[];
}

const REFERENCE = /^[\w.:/@-]+$/;
const LONG_DIGEST = /(?<=sha\d+:[\da-f]{12})[\da-f]+$/;

export function imageChanges(members: readonly AppChange[]): ImageChange[] {
  const moves = members.flatMap((member) => movesOf(member.change).map((move) => ({ move, member })));
  return [...groupBy(moves, ({ move }) => JSON.stringify(move))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, group]) => ({ ...group[0]!.move, members: group.map(({ member }) => member) }));
}

function movesOf({ action, kind, content, fields }: Change): Move[] {
  if (kind === 'CustomResourceDefinition') return [];
  const whole = fields.length === 0 ? imagesIn(content) : [];
  const side = (name: 'from' | 'to'): string[] => fields.flatMap((it) => imagesIn(it[name], it.path.split('.').at(-1)));
  const before = new Set(action === 'delete' ? whole : side('from'));
  const after = new Set(action === 'delete' ? [] : [...whole, ...side('to')]);
  const gone = [...before].filter((it) => !after.has(it));
  const added = [...after].filter((it) => !before.has(it));
  const moves = added.map((image) => {
    const at = gone.findIndex((it) => parseImage(it).repository === parseImage(image).repository);
    return move(at < 0 ? undefined : gone.splice(at, 1)[0], image);
  });
  return [...moves, ...gone.map((image) => move(image, undefined))];
}

/** Every `image` that is a reference, so also those of custom resources. */
function imagesIn(value: Json | undefined, key = ''): string[] {
  if (typeof value === 'string') return key === 'image' && REFERENCE.test(value) ? [value] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, child]) => imagesIn(child, name));
}

function move(from: string | undefined, to: string | undefined): Move {
  return {
    image: (to ?? from)!.replace(/(:[^/@]*)?(@.*)?$/, ''),
    from: from && versionOf(from),
    to: to && versionOf(to),
  };
}

function versionOf(image: string): string {
  const { tag, digest } = parseImage(image);
  return [tag, digest?.replace(LONG_DIGEST, '')].filter(Boolean).join('@');
}
