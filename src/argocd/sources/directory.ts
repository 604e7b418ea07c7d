import { posix } from 'node:path';
import type { SourceText } from '../../files/source-text.ts';
import { isError } from '../../findings/finding.ts';
import { joinOutputs, type Output } from '../../kube/output.ts';
import type { Masker } from '../../secrets/masker.ts';
import { readPlainFile } from '../../sources/manifests.ts';
import { SKIP_MARK } from '../../sync/options.ts';
import { textAt, valueAt } from '../../util/field-path.ts';
import { looksLikeManifest, meantAsManifests } from '../../workspace/resemblance.ts';
import { readYaml } from '../../yaml/read.ts';
import { globMatcher } from '../glob.ts';
import { Unsupported } from '../unsupported.ts';
import { desiredOutput } from './plain.ts';
import type { Source, SourceContext } from './source.ts';
import { folderOf } from './spec.ts';

const NOTHING: Output = { manifests: [], findings: [] };

export function directorySource({ source, tree, application }: SourceContext): Source {
  const folder = folderOf(source);
  const [include, exclude] = ['include', 'exclude'].map((key) => {
    const glob = textAt(source, 'directory', key);
    return glob ? globMatcher(glob, { crossesFolders: true }) : undefined;
  });
  const all =
    valueAt(source, ['directory', 'recurse']) === true
      ? tree.walk(folder)
      : tree.list(folder).map((name) => posix.join(folder, name));
  const files = all.filter((file) => {
    const name = posix.relative(`/${folder}`, `/${file}`);
    return (
      /\.(ya?ml|json|jsonnet)$/.test(name) &&
      !exclude?.(name) &&
      (include?.(name) ?? true) &&
      tree.kind(file) === 'file'
    );
  });
  if (files.some((file) => file.endsWith('.jsonnet'))) throw new Unsupported('its source is Jsonnet');
  return {
    render: (run) =>
      desiredOutput(joinOutputs(files.map((file) => readAsArgocd(tree.read(file), run.masker))), application, run),
  };
}

/** Argo CD passes over YAML that is not objects, unless it looks as if it was meant to be. */
function readAsArgocd(file: SourceText, masker: Masker): Output {
  if (file.text.includes(SKIP_MARK)) return NOTHING;
  const output = readPlainFile(file, masker);
  const wasMeant =
    output.manifests.length > 0 ||
    ['apiVersion', 'kind', 'metadata'].every((key) => new RegExp(`${key}"?:`).test(file.text));
  if (wasMeant || !output.findings.some(isError)) return output;
  const { documents, findings } = readYaml(file, 'kubectl');
  const meant = meantAsManifests(documents);
  if (meant.length === 0 && !(findings.some(isError) && looksLikeManifest(file.text))) return NOTHING;
  // It never passes over JSON, and takes whatever has a kind for an object.
  if (file.name.endsWith('.json') || meant.some(({ value }) => textAt(value, 'kind'))) return output;
  const warnings = output.findings.map((it) => ({
    ...it,
    severity: 'warning' as const,
    message: `${it.message}, so Argo CD passes over ${posix.basename(file.name)}`,
  }));
  return { manifests: [], findings: warnings };
}
