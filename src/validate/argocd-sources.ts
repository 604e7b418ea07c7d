// What Argo CD refuses or ignores in an Application's sources, although the CRD allows it.
import type { Problem } from '../findings/finding.ts';
import { addressOf } from '../sources/resolvers/git-address.ts';
import { refersTo } from '../sync/refs.ts';
import { mapsAt, textAt, valueAt, type FieldPath } from '../util/field-path.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import { asWarning, invalid, isFilled } from './argocd-problem.ts';

const TOOLS = ['helm', 'kustomize', 'directory', 'plugin'];

export function sourceProblems(spec: JsonObject): Problem[] {
  if (spec.sourceHydrator) return [];
  const several = mapsAt(spec, 'sources');
  if (several.length > 0) {
    const ignored = invalid(['spec', 'source'], 'Argo CD ignores source beside sources', 'remove it, or move it there');
    return [
      ...several.flatMap((it, at) => problemsOfSource(it, ['spec', 'sources', at], true)),
      ...(isFilled(spec.source) ? [asWarning(ignored)] : []),
      ...several.flatMap((it, at) => ignoredIn(it, ['spec', 'sources', at])),
      ...refProblems(several),
    ];
  }
  if (!isObject(spec.source)) return [invalid(['spec'], 'an Application needs a source')];
  return [...problemsOfSource(spec.source, ['spec', 'source'], false), ...ignoredIn(spec.source, ['spec', 'source'])];
}

/** validateSourcePermissions and ExplicitType. */
function problemsOfSource(source: JsonObject, path: FieldPath, isAmongSeveral: boolean): Problem[] {
  if (source.repoURL === '')
    return [
      invalid(
        path,
        'a source needs a repoURL',
        'if a patch lists sources, write each in full: its list replaces the other',
      ),
    ];
  const places = isAmongSeveral ? ['path', 'chart', 'ref'] : ['path', 'chart'];
  if (!places.some((key) => textAt(source, key)))
    return [invalid(path, `a source needs a ${places.join(' or a ')}`, 'for the top of the repository, write path: .')];
  if (!source.chart && textAt(source, 'path').startsWith('/'))
    return [invalid([...path, 'path'], 'Argo CD refuses an absolute path', 'remove the first /; the top is .')];
  if (textAt(source, 'helm', 'version') === 'v2')
    return [invalid([...path, 'helm', 'version'], 'Argo CD no longer has Helm 2', 'remove the version')];
  if (source.chart && !source.targetRevision)
    return [invalid([...path, 'chart'], 'a chart needs a targetRevision', "give the chart's version")];
  const [tool, other] = TOOLS.filter((key) => isFilled(source[key]));
  return other ? [invalid([...path, other], `a source cannot have both ${tool} and ${other}`, 'keep one of them')] : [];
}

function ignoredIn(source: JsonObject, path: FieldPath): Problem[] {
  const warning = (steps: FieldPath, message: string, hint: string): Problem =>
    asWarning(invalid([...path, ...steps], message, hint));
  if (source.ref && !source.path && !source.chart)
    return TOOLS.filter((tool) => isFilled(source[tool])).map((tool) =>
      warning([tool], `Argo CD ignores ${tool} in a source that is only a ref`, 'move it to the source that it is for'),
    );
  const unclosed = ['include', 'exclude'].filter((key) => /\{[^}]*$/.test(textAt(source, 'directory', key)));
  const hasBothValues = textAt(source, 'helm', 'values').trim() && isObject(valueAt(source, ['helm', 'valuesObject']));
  return [
    ...(hasBothValues
      ? [warning(['helm', 'values'], 'Argo CD ignores values beside valuesObject', 'merge the two')]
      : []),
    ...unclosed.map((key) =>
      warning(['directory', key], `the { in ${key} is not closed`, 'write it as {a.yaml,b.yaml}'),
    ),
  ];
}

/** GetRefSources, and what the repo-server asks of a ref that is used. */
function refProblems(sources: readonly JsonObject[]): Problem[] {
  return sources.flatMap((source, at) => {
    const [ref, path] = [textAt(source, 'ref'), ['spec', 'sources', at, 'ref']];
    if (!ref) return [];
    if (!/^[\w-]+$/.test(ref)) return invalid(path, 'a ref may hold only letters, digits, _ and -');
    if (sources.findIndex((it) => it.ref === ref) < at)
      return invalid(path, `two sources have the ref ${ref}`, 'rename one of them');
    const users = sources.filter((it) => refersTo(it, source));
    if (users.length > 0 && source.chart)
      return invalid(path, 'Argo CD reads no file from a ref that is a chart', 'keep the file in a git repository');
    const rival = users.find((it) => isOtherRevision(it, source));
    if (!rival) return [];
    const revisions = [source, rival].map((it) => addressOf(it).revision).join(' and ');
    const message = `Argo CD refuses a ref to another commit of the chart's repository, as ${revisions} may be`;
    return asWarning(invalid(path, message, 'give both sources one targetRevision'));
  });
}

/** HEAD is most often the branch that the other names. */
function isOtherRevision(a: JsonObject, b: JsonObject): boolean {
  const [one, other] = [addressOf(a), addressOf(b)];
  const names = [one, other].map(({ revision }) => revision.replace(/^refs\/(heads|tags)\//, '') || 'HEAD');
  const urls = [one, other].map(({ url }) => url.toLowerCase().replace(/\.git$/, ''));
  return urls[0] === urls[1] && names[0] !== names[1] && !names.includes('HEAD');
}
