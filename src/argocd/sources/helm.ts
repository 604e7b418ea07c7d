import { posix } from 'node:path';
import type { FileTree } from '../../files/tree.ts';
import { chartFile } from '../../sources/helm/chart.ts';
import { renderHelm, touchHelm, type HelmSource } from '../../sources/helm/helm.ts';
import { splitAppName } from '../../sync/application.ts';
import { mapsAt, textAt, textsAt, valueAt } from '../../util/field-path.ts';
import { isObject, mapsIn, own } from '../../util/json.ts';
import { globMatcher } from '../glob.ts';
import { Unsupported } from '../unsupported.ts';
import { desiredOutput, destinationOf } from './plain.ts';
import type { RemoteChart } from './remote-charts.ts';
import { expectUnderReview } from './revision.ts';
import type { Source, SourceContext } from './source.ts';
import { folderOf, sourcesOf } from './spec.ts';
import { toolContext, unlessBeyondUs } from './tool.ts';

/** Where a fetched chart lies, beside the repository's files. */
const FETCHED = '(fetched)';

/** A chart in the repository, or one in a Helm repository. */
export function helmSource(context: SourceContext): Source {
  const { source, application, charts } = context;
  const name = textAt(source, 'chart');
  const chart = name ? posix.join(FETCHED, posix.basename(name)) : folderOf(source);
  touchHelm({ tree: context.tree, chart, ...filesOf(context, chart, context.tree) });
  return {
    isChart: true,
    async render(run) {
      const remote = { repository: textAt(source, 'repoURL'), name, version: textAt(source, 'targetRevision') };
      const tree = await charts.addTo(
        context.tree,
        name ? new Map([[chart, remote]]) : missingDependencies(context.tree, chart),
      );
      const helm: HelmSource = {
        tree,
        chart,
        ...filesOf(context, chart, tree),
        ...settingsOf(context),
        kubeVersion: textAt(source, 'helm', 'kubeVersion') || run.options.kubeVersion,
        apiVersions: [...textsAt(source, 'helm', 'apiVersions'), ...(run.options.apiVersions ?? [])],
      };
      return desiredOutput(unlessBeyondUs(await renderHelm(helm, toolContext(application, run))), application, run);
    },
  };
}

function settingsOf(context: SourceContext): Omit<HelmSource, 'tree' | 'chart'> {
  const { source, application, name } = context;
  const helm = isObject(source.helm) ? source.helm : {};
  return {
    releaseName: textAt(helm, 'releaseName') || splitAppName(name).name,
    namespace: textAt(helm, 'namespace') || destinationOf(application),
    values: isObject(helm.valuesObject) ? helm.valuesObject : textAt(helm, 'values'),
    parameters: mapsIn(helm.parameters).map((it) => ({
      name: textAt(it, 'name'),
      value: expand(textAt(it, 'value'), context),
      forceString: it.forceString === true,
    })),
    skipCrds: helm.skipCrds === true,
    skipTests: helm.skipTests === true,
    skipSchemaValidation: helm.skipSchemaValidation === true,
  };
}

function filesOf(
  context: SourceContext,
  chart: string,
  tree: FileTree,
): Pick<HelmSource, 'valueFiles' | 'fileParameters'> {
  const { source } = context;
  const mayBeMissing = valueAt(source, ['helm', 'ignoreMissingValueFiles']) === true;
  const valueFiles = textsAt(source, 'helm', 'valueFiles').flatMap((written) =>
    matching(pathOf(written, chart, context), tree),
  );
  const fileParameters = mapsAt(source, 'helm', 'fileParameters');
  return {
    valueFiles: valueFiles.filter((file) => !mayBeMissing || tree.kind(file) === 'file'),
    fileParameters: fileParameters.map((it) => ({
      name: textAt(it, 'name'),
      path: pathOf(textAt(it, 'path'), chart, context),
    })),
  };
}

/** A path is relative to the chart. `/` starts at the root of its repository, and `$REF/` at that of another source's. */
function pathOf(written: string, chart: string, context: SourceContext): string {
  if (written.includes('://')) throw new Unsupported('one of its value files is a URL');
  const [first = '', ...rest] = written.split('/');
  const lender = sourcesOf(context.application.value).find(
    (it) => textAt(it, 'ref') && `$${textAt(it, 'ref')}` === first,
  );
  if (lender) expectUnderReview(lender, 'its values are', context);
  const root = lender || !chart.startsWith(FETCHED) ? '.' : chart;
  return lender || first === ''
    ? posix.join(root, expand(rest.join('/'), context))
    : posix.join(chart, expand(written, context));
}

function matching(pattern: string, tree: FileTree): string[] {
  const folder = /^(.*?)\/?[^/]*[*?[{]/.exec(pattern)?.[1];
  if (folder === undefined) return [pattern];
  const isFolder = tree.kind(folder || '.') === 'folder';
  return isFolder ? tree.walk(folder || '.').filter(globMatcher(pattern, { crossesFolders: false })) : [];
}

/** The commit is not known before the merge, and is the same on both sides so that it shows no change. */
function expand(text: string, { name, source, application }: SourceContext): string {
  const variables: Record<string, string> = {
    ARGOCD_APP_NAME: name,
    ARGOCD_APP_NAMESPACE: destinationOf(application) ?? '',
    ARGOCD_APP_PROJECT_NAME: textAt(application.value, 'spec', 'project'),
    ARGOCD_APP_SOURCE_PATH: textAt(source, 'path'),
    ARGOCD_APP_SOURCE_REPO_URL: textAt(source, 'repoURL'),
    ARGOCD_APP_SOURCE_TARGET_REVISION: textAt(source, 'targetRevision'),
    ARGOCD_APP_REVISION: 'a'.repeat(40),
    ARGOCD_APP_REVISION_SHORT: 'a'.repeat(7),
    ARGOCD_APP_REVISION_SHORT_8: 'a'.repeat(8),
  };
  return text.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (_, braced?: string, bare?: string) => {
    const key = braced ?? bare;
    return key === undefined ? '$' : (own(variables, key) ?? '');
  });
}

/** What `helm dependency build` would fetch, which Argo CD runs first, by the folder where each belongs. */
function missingDependencies(tree: FileTree, chart: string): Map<string, RemoteChart> {
  const listed = (file: string): RemoteChart[] =>
    mapsAt(chartFile({ tree, path: chart }, file)?.value, 'dependencies').map((it) => ({
      repository: textAt(it, 'repository'),
      name: textAt(it, 'name'),
      version: textAt(it, 'version'),
    }));
  const folder = posix.join(chart, 'charts');
  const vendored =
    tree.kind(folder) === 'folder' ? tree.list(folder).map((name) => name.replace(/-v?\d+\.\d.*\.tgz$/, '')) : [];
  const locked = listed('Chart.lock');
  const missing = [...listed('Chart.yaml'), ...listed('requirements.yaml')]
    .filter(({ name, repository }) => /^(https?|oci):/.test(repository) && !vendored.includes(name))
    .map((wanted) =>
      /^v?\d+\.\d+\.\d+/.test(wanted.version) ? wanted : (locked.find(({ name }) => name === wanted.name) ?? wanted),
    );
  return new Map(missing.map((it) => [posix.join(folder, it.name), it]));
}
