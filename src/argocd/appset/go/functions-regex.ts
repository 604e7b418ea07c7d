import { runInNewContext } from 'node:vm';
import { RE2JS } from '@bufbuild/re2';
import { NoAnswerError, Unsupported } from '../../../util/errors.ts';
import { own } from '../../../util/json.ts';
import { tooMuchWork } from '../budget.ts';
import { fn, type Functions } from './signature.ts';

const TIMEOUT_MS = 3000;

/** Sprig's functions of regular expressions. */
export const REGEX: Functions = {
  regexMatch: fn(['string', 'string'], (pattern, text) => tryCompile(pattern)?.test(text) ?? false),
  mustRegexMatch: fn(['string', 'string'], (pattern, text) => compile(pattern).test(text)),
  regexFind: fn(['string', 'string'], (pattern, text) => matches(pattern, text)[0]?.[0] ?? ''),
  regexFindAll: fn(['string', 'string', 'int'], (pattern, text, limit) =>
    matches(pattern, text)
      .slice(0, limit < 0 ? undefined : limit)
      .map(([found]) => found),
  ),
  regexReplaceAll: fn(['string', 'string', 'string'], (pattern, text, fresh) =>
    replace(pattern, text, (match) => expand(fresh, match)),
  ),
  regexReplaceAllLiteral: fn(['string', 'string', 'string'], (pattern, text, fresh) =>
    replace(pattern, text, () => fresh),
  ),
  regexSplit: fn(['string', 'string', 'int'], split),
};

function tryCompile(pattern: string): RE2JS | undefined {
  try {
    return RE2JS.compile(pattern);
  } catch {
    return undefined;
  }
}

function compile(pattern: string): RE2JS {
  const compiled = tryCompile(pattern);
  if (!compiled) throw new NoAnswerError(`${pattern} is not a regular expression to Go`);
  return compiled;
}

/** The RE2 library says whether a text matches, but not where. JavaScript's engine does, and may backtrack for ever. */
function matches(pattern: string, text: string): RegExpExecArray[] {
  if (!compile(pattern).test(text)) return [];
  const regex = translate(pattern);
  let found: RegExpExecArray[];
  try {
    found = runInNewContext(
      'find()',
      { find: () => [...text.matchAll(regex)] },
      { timeout: TIMEOUT_MS },
    ) as RegExpExecArray[];
  } catch {
    throw tooMuchWork();
  }
  // Go ignores an empty match directly after another match.
  return found.filter((match, at) => match[0] !== '' || at === 0 || endOf(found[at - 1]!) < match.index);
}

const SPELLINGS: Record<string, string> = { '(?P<': '(?<', '\\A': '(?<![^])', '\\z': '(?![^])' };

/** With the `u` flag JavaScript refuses the syntax that is Go's alone, and does not misread it. */
function translate(pattern: string): RegExp {
  const [prefix = '', flags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern.slice(prefix.length).replace(/\(\?P<|\\./gs, (token) => {
    const isPunctuation = /^\\[ -/:-@[-`{-~]/.test(token);
    return isPunctuation ? `\\x${token.charCodeAt(1).toString(16)}` : (own(SPELLINGS, token) ?? token);
  });
  try {
    return new RegExp(source, `gu${flags}`);
  } catch {
    throw new Unsupported(`keelson cannot run the regular expression ${pattern}`);
  }
}

function endOf(match: RegExpExecArray | undefined): number {
  return match ? match.index + match[0].length : 0;
}

function replace(pattern: string, text: string, replacement: (match: RegExpExecArray) => string): string {
  const found = matches(pattern, text);
  const pieces = found.map((match, at) => text.slice(endOf(found[at - 1]), match.index) + replacement(match));
  return pieces.join('') + text.slice(endOf(found.at(-1)));
}

/** `$1x` names the group `1x`, and a group that does not exist is empty. */
function expand(replacement: string, match: RegExpExecArray): string {
  return replacement.replace(/\$(\$|\w+|\{\w+\})/g, (_, reference: string) => {
    if (reference === '$') return '$';
    const name = reference.replace(/[{}]/g, '');
    return (/^(0|[1-9]\d*)$/.test(name) ? match[Number(name)] : own(match.groups, name)) ?? '';
  });
}

function split(pattern: string, text: string, limit: number): string[] {
  if (limit === 0) return [];
  if (pattern !== '' && text === '') return [''];
  const cuts = matches(pattern, text)
    .filter((match) => endOf(match) > 0)
    .slice(0, limit < 0 ? undefined : limit - 1);
  const parts = cuts.map((match, at) => text.slice(endOf(cuts[at - 1]), match.index));
  return (cuts.at(-1)?.index ?? 0) === text.length ? parts : [...parts, text.slice(endOf(cuts.at(-1)))];
}
