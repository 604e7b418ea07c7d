import type { KubeObject } from '../../kube/object.ts';
import { compareVersions, parseVersion, type Version } from '../../kube/version.ts';
import { podPathOf } from '../../kube/workload.ts';
import { forbidsDowngrade } from '../../sync/ownership.ts';
import { valueAt } from '../../util/field-path.ts';
import type { RiskDetail } from '../change.ts';
import type { Prediction } from '../predict.ts';
import { containersOf } from './containers.ts';
import { blocking } from './blocking.ts';

const VERSION_LABEL = ['metadata', 'labels', 'app.kubernetes.io/version'];
const COMMIT = /^g?[\da-f]{7,40}$/;
const DATE = /^20\d\d(0[1-9]|1[0-2])[0-3]\d(\d\d){0,3}$/;
const STAGE = /^(alpha|beta|rc|pre|preview|dev|snapshot)(?![a-z])/i;

/** Upgrades and downgrades: of the version label, and then of each container's image. */
export function versionMoves(update: Prediction): RiskDetail[] {
  return [...labelMove(update), ...imageMoves(update)];
}

/** The object's own, or else that of its pods. */
export function versionLabelOf(object: KubeObject): string | undefined {
  const label = valueAt(object, VERSION_LABEL) ?? valueAt(object, [...(podPathOf(object) ?? []), ...VERSION_LABEL]);
  return typeof label === 'string' ? label : undefined;
}

function labelMove({ before, after }: Prediction): RiskDetail[] {
  const [from, to] = [versionLabelOf(before), versionLabelOf(after)];
  // The live guard counts too, or one change could drop the guard and downgrade.
  const isGuarded = forbidsDowngrade(before) || forbidsDowngrade(after);
  return move('the version', from, to).map((detail) =>
    detail.risk === 'downgrade' && isGuarded
      ? blocking('downgrade', after, `${detail.message}, which keelson/no-downgrade forbids`, to)
      : detail,
  );
}

function imageMoves({ before, after }: Prediction): RiskDetail[] {
  const images = new Map(containersOf(before).map(({ name, image }) => [name, image]));
  return containersOf(after).flatMap(({ name, image }) => {
    const old = images.get(name);
    return old?.repository === image.repository ? move(`the image of ${name}`, old.tag, image.tag) : [];
  });
}

function move(subject: string, from = '', to = ''): RiskDetail[] {
  const risk = directionOf(from, to);
  if (!risk) return [];
  const message = `${subject} ${risk === 'upgrade' ? 'rises' : 'falls'} from ${from} to ${to}`;
  return [{ risk, message, blocks: false }];
}

/** Undefined if the two tags or labels are the same version, or have no order. */
export function directionOf(from: string, to: string): 'upgrade' | 'downgrade' | undefined {
  const [old, next] = [versionIn(from), versionIn(to)];
  if (!old || !next) return undefined;
  const order = haveOrderedSuffixes(old, next)
    ? compareVersions(old, next)
    : compareVersions({ ...old, prerelease: undefined }, { ...next, prerelease: undefined });
  if (order === 0) return undefined;
  return order < 0 ? 'upgrade' : 'downgrade';
}

/** The version in a tag or label, without any commit id. Neither may hold a `+`, so `_` is written for it. */
export function versionIn(text: string): Version | undefined {
  const [first = '', ...rest] = text.replace('_', '+').split('-');
  return isCommit(first) ? undefined : parseVersion([first, ...rest.filter((word) => !isCommit(word))].join('-'));
}

function isCommit(word: string): boolean {
  return COMMIT.test(word) && !DATE.test(word);
}

/** `rc.1` precedes the release and `alpine3.19` follows `alpine3.18`, but `alpine` and `bookworm` are only variants. */
function haveOrderedSuffixes(a: Version, b: Version): boolean {
  const isStage = ({ prerelease }: Version): boolean => prerelease === undefined || STAGE.test(prerelease);
  const shape = ({ prerelease }: Version): string | undefined => prerelease?.replace(/\d+/g, '0');
  return (isStage(a) && isStage(b)) || shape(a) === shape(b);
}
