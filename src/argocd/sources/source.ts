import { Facts } from '../../app/facts.ts';
import { errorAt, withoutExcerpt, type Finding } from '../../findings/finding.ts';
import type { Manifest } from '../../kube/object.ts';
import type { Output } from '../../kube/output.ts';
import { isTypedByList } from '../../kube/read.ts';
import { warnOfCiphertext } from '../../kube/sops.ts';
import type { Checkout } from '../../sources/resolvers/git.ts';
import type { RemoteCharts } from '../../sources/resolvers/helm-repository.ts';
import type { Source } from '../../sources/source.ts';
import { Unsupported } from '../../util/errors.ts';
import { textAt } from '../../util/field-path.ts';
import type { JsonObject } from '../../util/json.ts';
import { withNamespace, type RenderedApp } from '../../workspace/rendered.ts';
import type { Run } from '../../workspace/run.ts';
import { locationOf } from '../../yaml/sourced.ts';
import { THIS_REPOSITORY } from '../constants.ts';
import { destinationOf } from './spec.ts';

/** One source of an Application. Its objects come with what is known of their cluster. */
export interface ApplicationSource extends Source<Run, RenderedApp> {
  /** Set for a keelson app. */
  readonly app?: { folder: string; environment: string | undefined };
  readonly isChart?: boolean;
  /** Whether it depends on this file only because it cannot be ruled out. */
  readonly isIdle?: (file: string) => Promise<boolean>;
}

export interface ApplicationContext extends Checkout {
  application: Manifest;
  /** The Application's name, as Argo CD tracks it. */
  name: string;
  /** The entry of `spec.sources`, with its folder's `.argocd-source.yaml` files applied. */
  source: JsonObject;
  /** The name of the repository's own folder. */
  rootName: string;
  charts: RemoteCharts;
  /** The keys of the instance's argocd-cm that bear on a render: `kustomize.*`, `helm.*` and `jsonnet.*`. */
  settings: Readonly<Record<string, string>>;
  /** What the repository file says of the instance's clusters. A render finds them in its facts, under any flag. */
  kubeVersion: string | undefined;
  apiVersions: readonly string[] | undefined;
  /** The repository file's `mirrors`: folders in `tree`, by URL. */
  mirrors: Readonly<Record<string, string>>;
}

/** The rules for input that keelson refuses and Argo CD may well render. */
const UNSUPPORTED = new Set(['remote-source', 'kustomize-plugin']);

/** Renders a source for the Application's destination. */
export function forApplication(application: Manifest, source: Source): ApplicationSource {
  return {
    dependencies: () => source.dependencies(),
    async render(run) {
      const { masker, cache, options } = run;
      const facts = new Facts([{ namespace: destinationOf(application) }, options]);
      const output = await source.render({
        facts,
        masker,
        cache,
        variables: options.variables,
        signal: options.signal,
      });
      const refusal = output.findings.find(({ rule }) => UNSUPPORTED.has(rule));
      if (refusal) throw new Unsupported(`${refusal.file}:${refusal.line}: ${refusal.message}`);
      const read = { ...output, findings: [...output.findings, ...untypedItem(output, application)] };
      return withNamespace({ ...read, ...warnOfCiphertext(read), facts, crds: await run.crds() });
    },
  };
}

/** kubectl, which applies a root, accepts such an item. */
function untypedItem({ manifests }: Output, application: Manifest): Finding[] {
  const item = manifests.find(isTypedByList);
  if (!item || textAt(application.value, 'spec', 'source', 'repoURL') === THIS_REPOSITORY) return [];
  const message = "Argo CD does not give an item its list's type, and stops syncing the app";
  const hint = 'give each item its apiVersion and kind';
  return [errorAt(withoutExcerpt(locationOf(item)), 'not-a-manifest', message, hint)];
}
