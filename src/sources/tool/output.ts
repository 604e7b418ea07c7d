import type { Cache } from '../../files/cache.ts';
import { lastIndexAtMost, SourceText } from '../../files/source-text.ts';
import { errorAt, warningAt, withoutExcerpt, type Finding } from '../../findings/finding.ts';
import { joinOutputs, type Output } from '../../kube/output.ts';
import { toManifests } from '../../kube/read.ts';
import { HIDDEN, type Masker } from '../../secrets/masker.ts';
import { isObject } from '../../util/json.ts';
import { readYaml } from '../../yaml/read.ts';
import { locationOf, sourced, type Span } from '../../yaml/sourced.ts';
import type { SourceContext } from '../source.ts';
import type { Tool } from './sandbox.ts';

const MAX_MESSAGE = 400;
const MAX_NOTICES = 5;
const MAX_RECENT = 100;
const MAX_RECENT_TEXT = 4_000_000;
/**
 * Where Go's parsers quote input that they could not read, and so that no Secret has marked.
 * A password that starts with `*`, `!` or `{` is read as an alias, a tag or a map.
 */
const QUOTED_INPUT = [
  /(?<=\banchor ')\S+(?=' (referenced|value contains itself))/g,
  /(?<=\bcannot (?:decode|unmarshal|construct) )(?!!!)!\S+/g,
  /(?<=\bcannot (?:decode|unmarshal|construct) \S{1,80} `).*?(?=` (as|into) )/g,
  /(?<=\binvalid map key: |\bunsupported map key of type: ).*/gi,
  /(?<=\bparsing --set[\w-]{0,9} data: key (?:map )?").*(?=" has no value)/g,
  /(?<=\bliteral sources \[).*(?=\]: )|(?<=\binvalid literal source ).*(?=, expected key=value)/g,
  // Go says which part of a template is wrong, and here the template holds a secret.
  /(?<=": template: \S+ )(?<=\berror calling tpl: .*\(hidden\).*).*/g,
  // A URL whose password holds `#`, `/` or `?` is cut there.
  /(?<=\binvalid (?:port|URL escape) ")[^"]*|(?<=\bparse ")\w{1,40}:\/\/[^"/]*:[^"]*/g,
  /(?<=\bline )\[[\d ]+\](?= has invalid utf8)|(?<=\binvalid utf8 bytes : ).*/g,
];
/** Where kustomize quotes a patch whole. It takes an inline one that does not parse for a path. */
const QUOTED_PATCH = [
  /(?<=\bwith config: ` )(?!path: ).*(?= `: )/g,
  /(?<=\[patch: ").*(?="\])/g,
  /(?<=: decoding )(.*(?=: (json: |invalid character |unexpected end ))|.*)/g,
  /(?<=\bevalsymlink failure on ')(?=\S*\s.*' : lstat ).*/g,
];
const MAY_HOLD_SECRET = /secret|stringData|\bdata\b|passw|token|PRIVATE KEY|:\/\//i;

/** Where to report on an object of this kind, given what the `# Source:` comment above it says. */
export type Origin = (source: string | undefined, kind?: string) => Span;

/** The objects that a tool printed. Nobody can edit that text, so findings point at their `origin`. */
export function readOutput(tool: Tool, printed: string, origin: Origin, { masker, cache }: SourceContext): Output {
  const { text, documents, findings } = cache ? parsedOnce(printed, cache) : parse(printed);
  const comments = [...printed.matchAll(/^# Source: (.+)$/gm)];
  const lines = comments.map(({ index }) => text.locate(index).line);
  const sourceAt = (line: number): string | undefined => comments[lastIndexAtMost(lines, line)]?.[1];

  const output = joinOutputs(
    documents.map(({ value, start }) => {
      const kind = isObject(value) && typeof value.kind === 'string' ? value.kind : undefined;
      return toManifests(sourced(value, origin(sourceAt(text.locate(start).line), kind)));
    }),
  );
  for (const { value } of output.manifests) masker.addObject(value);
  if (findings.length > 0) for (const document of documents) masker.addIfMerged(document);
  const moved = findings.map((finding) => ({
    ...finding,
    ...locationOf(origin(sourceAt(finding.line))),
    message: `in what ${tool} printed, ${finding.message.replace(/ on line \d+/, '')}`,
  }));
  return { manifests: output.manifests, findings: [...moved, ...output.findings] };
}

type Parsed = ReturnType<typeof readYaml> & { text: SourceText };

function parse(printed: string): Parsed {
  const text = new SourceText('output', printed);
  return { text, ...readYaml(text, 'kubectl') };
}

/** In memory, for as long as the command that opened the cache. */
const recentByCache = new WeakMap<Cache, Map<string, Parsed>>();

/** A review meets the same output several times: on both sides, to find the apps in it, and to see if it is stable. */
function parsedOnce(printed: string, cache: Cache): Parsed {
  const recent = recentByCache.get(cache) ?? new Map<string, Parsed>();
  recentByCache.set(cache, recent);
  const parsed = recent.get(printed) ?? parse(printed);
  recent.set(printed, parsed);
  let room = MAX_RECENT_TEXT;
  for (const [index, earlier] of [...recent.keys()].reverse().entries())
    if ((room -= earlier.length) < 0 || index >= MAX_RECENT) recent.delete(earlier);
  return parsed;
}

/** A tool's error, shortened to one line. Mask it first: a truncated secret would not be recognised. */
export function failureAt(span: Span, tool: Tool, masked: string): Finding {
  // The line may hold values, and a failed render does not show which of them are secret.
  return errorAt(withoutExcerpt(locationOf(span)), tool, `${tool} failed: ${shortened(masked)}`);
}

/** The first few of a tool's own warnings. `suspects` gives a masker of the values in its input that may be secret. */
export function noticesAt(
  span: Span,
  tool: Tool,
  notices: readonly string[],
  masker: Masker,
  suspects: () => Masker,
): Finding[] {
  if (notices.length === 0) return [];
  const at = withoutExcerpt(locationOf(span));
  const ofInput = suspects();
  // Sorted, since Go walks a map in any order.
  const shown = [...notices].sort().slice(0, MAX_NOTICES);
  const more = notices.length - shown.length;
  return [
    ...shown.map((it) => `${tool} warns: ${shortened(ofInput.text(masker.text(it)))}`),
    ...(more > 0 ? [`${tool} gives ${more} more of its own warnings`] : []),
  ].map((message) => warningAt(at, tool, message));
}

function shortened(masked: string): string {
  const quotes = MAY_HOLD_SECRET.test(masked) ? [...QUOTED_PATCH, ...QUOTED_INPUT] : QUOTED_INPUT;
  const message = quotes.reduce((text, it) => text.replace(it, HIDDEN), masked.replace(/\s+/g, ' ').trim());
  // Go wraps errors from the outside in, so the cause comes last.
  return message.length > MAX_MESSAGE
    ? `${message.slice(0, MAX_MESSAGE / 4)} … ${message.slice((-MAX_MESSAGE * 3) / 4)}`
    : message;
}

/** The error in a tool's stderr, without the warnings before it. */
export function errorIn(stderr: string): string {
  return /^Error: ([^]*)/m.exec(stderr)?.[1] ?? stderr;
}
