// The items of `generators`, `transformers` and `validators`. Only kustomize's own are run.
import { invalidAt } from '../../app/findings.ts';
import { SourceText } from '../../files/source-text.ts';
import { isError } from '../../findings/finding.ts';
import { FileError } from '../../util/errors.ts';
import { textAt } from '../../util/field-path.ts';
import { isObject, type Json } from '../../util/json.ts';
import { readYaml } from '../../yaml/read.ts';
import { entriesOf, nodeAt, sourced, type Sourced } from '../../yaml/sourced.ts';
import { writeYaml } from '../../yaml/write.ts';
import { addChart } from './helm-charts.ts';
import { isInline, kustomizationOf, pluginInputs } from './kustomization.ts';
import { documentsIn, type Referrer, type RepositoryCopy } from './repository-copy.ts';
import { Rewrite } from './rewrite.ts';
import { contentOf } from './warnings.ts';

const BUILT_IN_PLUGIN = /^(?!Helm)\w+(Generator|Transformer)$/;
/** What a kustomization of plugins' settings may hold. Any other key could rewrite them after they were checked. */
const PLUGIN_KUSTOMIZATION_KEYS = /^(apiVersion|kind|metadata|resources|bases|namespace|namePrefix|nameSuffix)$/;

/** An entry is the settings themselves, or their path. */
export function addPluginEntry(copy: RepositoryCopy, entry: Sourced<string>, list: string, from: Referrer): void {
  copy.attempt(entry, () => {
    if (!isInline(entry)) return addPlugins(copy, copy.existing(entry, from), list, from.folder);
    const { documents, findings } = readYaml(new SourceText(entry.source.name, entry.value), 'kubectl');
    if (findings.some(isError)) throw invalidAt(entry, 'yaml-syntax', "these plugin's settings are not valid YAML");
    const given = documents.filter(({ value }) => value !== null).map(({ value }) => sourced(value, entry));
    const rewritten = addEachPlugin(copy, given, list, from.folder);
    if (rewritten?.length === 0) from.rewrite.remove(entry.value);
    else if (rewritten) from.rewrite.replace(entry.value, rewritten.map((it) => writeYaml(it)).join('---\n'));
  });
}

/** The paths in a plugin's settings start from `listedIn`, the folder of the kustomization that lists it. */
function addPlugins(copy: RepositoryCopy, path: string, list: string, listedIn: string): void {
  const key = [copy.tree.realPath(path), list, listedIn].join('\0');
  if (copy.plugins.has(key)) return;
  copy.plugins.add(key);
  if (copy.tree.kind(path) === 'file') {
    const documents = documentsIn(copy.tree.read(path));
    copy.inspect(path, 'patch');
    const rewritten = addEachPlugin(copy, documents, list, listedIn);
    if (rewritten) copy.rewrite(path, rewritten, documents[0]!);
    return;
  }
  const { document, folder } = copy.open(path);
  for (const [name, entry] of entriesOf(document)) {
    if (!PLUGIN_KUSTOMIZATION_KEYS.test(name))
      copy.refuse(entry.key, `a kustomization of plugins' settings may not have ${name}`, 'list them under resources');
  }
  for (const resource of kustomizationOf(document).resources)
    copy.attempt(resource, () => addPlugins(copy, copy.existing(resource, { folder }), list, listedIn));
}

/** The settings that kustomize is to read instead, if they differ. */
function addEachPlugin(
  copy: RepositoryCopy,
  documents: readonly Sourced[],
  list: string,
  folder: string,
): Json[] | undefined {
  const from = { folder, rewrite: new Rewrite() };
  for (const settings of documents) addPlugin(copy, settings, list, from);
  return from.rewrite.isEmpty ? undefined : (from.rewrite.apply(documents.map(({ value }) => value)) as Json[]);
}

function addPlugin(copy: RepositoryCopy, settings: Sourced, list: string, from: Referrer): void {
  const kind = textAt(settings.value, 'kind');
  const isBuiltIn = textAt(settings.value, 'apiVersion') === 'builtin';
  if (isBuiltIn && BUILT_IN_PLUGIN.test(kind)) {
    copy.addSettings(settings, from);
    const named = pluginInputs(settings);
    for (const input of named.inputs) copy.addFile(input, from, contentOf(input, named));
  } else if (copy.resolvers && isBuiltIn && kind === 'HelmChartInflationGenerator') {
    copy.addSettings(settings, from);
    addChart(copy, settings, settings, from);
  } else if (copy.resolvers && !isBuiltIn && list !== 'transformers') {
    // It adds objects or checks them, and changes no other.
    const name = textAt(settings.value, 'metadata', 'name');
    copy.leaveOut(settings, from, `the kustomize plugin ${kind} ${name} is not run`);
    dependOnFilesIn(copy, settings.value, from.folder);
  } else {
    const hint = "only kustomize's built-in generators and transformers run, and not its Helm one";
    copy.refuse(nodeAt(settings, 'kind') ?? settings, 'this plugin would run a program', hint);
  }
}

/** What a plugin reads is its own affair, so any text in its settings is taken for a path. */
function dependOnFilesIn(copy: RepositoryCopy, value: Json, folder: string): void {
  if (Array.isArray(value) || isObject(value))
    for (const child of Object.values(value)) dependOnFilesIn(copy, child, folder);
  if (typeof value !== 'string') return;
  try {
    copy.tree.kind(copy.tree.join(folder, value.replace(/^[^=]*=/, '')));
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
  }
}
