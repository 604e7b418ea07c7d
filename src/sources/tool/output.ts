import { lastIndexAtMost, SourceText } from '../../files/source-text.ts';
import { errorAt, type Finding } from '../../findings/finding.ts';
import { joinOutputs, type Output } from '../../kube/output.ts';
import { toManifests } from '../../kube/read.ts';
import type { Masker } from '../../secrets/masker.ts';
import { isObject } from '../../util/json.ts';
import { readYaml } from '../../yaml/read.ts';
import { locationOf, sourced, type Span } from '../../yaml/sourced.ts';
import type { Tool } from './sandbox.ts';

const MAX_MESSAGE = 400;

/** Where to report on an object of this kind, given what the `# Source:` comment above it says. */
export type Origin = (source: string | undefined, kind?: string) => Span;

/** The objects that a tool printed. Nobody can edit that text, so findings point at their `origin`. */
export function readOutput(tool: Tool, printed: string, origin: Origin, masker: Masker): Output {
  const text = new SourceText(tool, printed);
  const comments = [...printed.matchAll(/^# Source: (.+)$/gm)];
  const lines = comments.map(({ index }) => text.locate(index).line);
  const sourceAt = (line: number): string | undefined => comments[lastIndexAtMost(lines, line)]?.[1];

  const { documents, findings } = readYaml(text, 'kubectl');
  const output = joinOutputs(
    documents.map(({ value, start }) => {
      const kind = isObject(value) && typeof value.kind === 'string' ? value.kind : undefined;
      return toManifests(sourced(value, origin(sourceAt(text.locate(start).line), kind)));
    }),
  );
  for (const { value } of output.manifests) masker.addObject(value);
  const moved = findings.map((finding) => ({
    ...finding,
    ...locationOf(origin(sourceAt(finding.line))),
    message: `in what ${tool} printed, ${finding.message.replace(/ on line \d+/, '')}`,
  }));
  return { manifests: output.manifests, findings: [...moved, ...output.findings] };
}

/** A tool's error, shortened to one line. Mask it first: a truncated secret would not be recognised. */
export function failureAt(span: Span, tool: Tool, masked: string): Finding {
  const message = masked.replace(/\s+/g, ' ').trim();
  // Go wraps errors from the outside in, so the cause comes last.
  const short =
    message.length > MAX_MESSAGE
      ? `${message.slice(0, MAX_MESSAGE / 4)} … ${message.slice((-MAX_MESSAGE * 3) / 4)}`
      : message;
  // The line may hold values, and a failed render does not show which of them are secret.
  const { file, line, column } = locationOf(span);
  return errorAt({ file, line, column }, tool, `${tool} failed: ${short}`);
}

/** The error in a tool's stderr, without the warnings before it. */
export function errorIn(stderr: string): string {
  return /^Error: ([^]*)/m.exec(stderr)?.[1] ?? stderr;
}
