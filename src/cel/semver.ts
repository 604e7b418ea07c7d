import { celFunc, CelScalar, type CelFunc, type CelValue } from '@bufbuild/cel';
import { compareVersions, parseVersion, type Version } from '../kube/version.ts';
import { contentOf, methods, opaque, required } from './opaque.ts';

const { BOOL, DYN, STRING } = CelScalar;

const NUMBER = '(?:0|[1-9]\\d{0,14})';
const WORD = '(?!0\\d+(?:[.+]|$))[-\\da-z]+';
const SEMVER_SYNTAX = new RegExp(
  `^(${NUMBER}(?:\\.${NUMBER}){2}(?:-${WORD}(?:\\.${WORD})*)?)(?:\\+[-\\da-z]+(?:\\.[-\\da-z]+)*)?$`,
  'i',
);

/** Upstream: `normalizeAndParse`, by which `v1.02` is `1.2.0`. */
function normalized(text: string): string {
  const [major = '', minor = '0', ...rest] = text.replace(/^v/, '').split('.');
  const parts = [major, minor, rest.length > 0 ? rest.join('.') : '0'];
  return parts.map((part) => (part.length > 1 ? part.replace(/^0*/, '').replace(/^(?!\d)/, '0') : part)).join('.');
}

function isSemver(text: string, normalize = false): boolean {
  return SEMVER_SYNTAX.test(normalize ? normalized(text) : text);
}

function semver(text: string, normalize = false): CelValue {
  const [, version] = SEMVER_SYNTAX.exec(normalize ? normalized(text) : text) ?? [];
  return opaque('semver', required(version, 'a semantic version'));
}

function toVersion(value: CelValue): Version {
  return parseVersion(contentOf('semver', value) as string)!;
}

/** Strictly by Semantic Versioning, where `beta10` precedes `beta2`. */
export function compareSemvers(a: CelValue, b: CelValue): number {
  const [left, right] = [toVersion(a), toVersion(b)];
  if (!left.prerelease || !right.prerelease || left.numbers.join() !== right.numbers.join())
    return compareVersions(left, right);
  const [words, others] = [left.prerelease.split('.'), right.prerelease.split('.')];
  const index = words.findIndex((word, position) => word !== others[position]);
  if (words[index] === undefined || others[index] === undefined) return Math.sign(words.length - others.length);
  // Padded with spaces, numbers sort by size and before any word.
  const rank = (word: string): string => (/^\d+$/.test(word) ? word.padStart(21) : word);
  return rank(words[index]) < rank(others[index]) ? -1 : 1;
}

/** Kubernetes' semantic versions. Build metadata takes no part in comparisons, and is dropped. */
export const SEMVER: CelFunc[] = [
  celFunc('isSemver', [STRING], BOOL, isSemver),
  celFunc('isSemver', [STRING, BOOL], BOOL, isSemver),
  celFunc('semver', [STRING], DYN, semver),
  celFunc('semver', [STRING, BOOL], DYN, semver),
  ...methods(toVersion, {
    major: ({ numbers }) => BigInt(numbers[0]!),
    minor: ({ numbers }) => BigInt(numbers[1]!),
    patch: ({ numbers }) => BigInt(numbers[2]!),
  }),
];
