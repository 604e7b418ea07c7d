import type { Facts } from '../../app/facts.ts';
import type { Place } from '../../files/repository.ts';
import { loadCatalog } from '../../schema/catalog.ts';
import { apiVersionsFor } from '../../sources/helm/capabilities.ts';
import type { Build } from '../../sources/kustomize/build.ts';
import type { KustomizeEdits } from '../../sources/kustomize/edits.ts';
import { chartValuesIn } from '../../sources/kustomize/given-values.ts';
import { kustomizeSource } from '../../sources/kustomize/kustomize.ts';
import { mapsAt, textAt, textsAt } from '../../util/field-path.ts';
import { isObject, mapValues, own, stringsIn, type Json } from '../../util/json.ts';
import { forApplication, type ApplicationContext, type ApplicationSource } from './source.ts';
import { nameNodeOf } from './spec.ts';
import { envsubst } from './variables.ts';

const LIFTS_RESTRICTOR = /(^|\s)--load[-_]restrictor[=\s]+(LoadRestrictionsNone|none)(\s|$)/;

/** Follows Argo CD's `kustomize.Build`. */
export function kustomizationSource(context: ApplicationContext, folder: Place): ApplicationSource {
  const { application } = context;
  const source = kustomizeSource(folder, nameNodeOf(application), {
    edits: editsOf(context),
    resolvers: context,
    flags: (build, { facts }) => buildFlags(context, build, facts),
  });
  const isIdle = async (file: string): Promise<boolean> => folder.tree === context.tree && source.isIdle(file);
  return { ...forApplication(application, source), isIdle };
}

function editsOf(context: ApplicationContext): KustomizeEdits | undefined {
  const { kustomize } = context.source;
  if (!isObject(kustomize)) return undefined;
  const asText = (value: Json): string => (typeof value === 'string' ? value : JSON.stringify(value));
  const texts = (map: Json | undefined): Record<string, string> => mapValues(isObject(map) ? map : {}, asText);
  const expanded = (map: Json | undefined): Record<string, string> =>
    mapValues(texts(map), (value) => envsubst(value, context));
  return {
    ...kustomize,
    // A field may be null, with its items commented out. A wrong type is reported where the Application is validated.
    namePrefix: textAt(kustomize, 'namePrefix'),
    nameSuffix: textAt(kustomize, 'nameSuffix'),
    namespace: textAt(kustomize, 'namespace'),
    patches: mapsAt(kustomize, 'patches'),
    components: textsAt(kustomize, 'components'),
    replicas: mapsAt(kustomize, 'replicas').map((it) => ({
      name: textAt(it, 'name'),
      count: asText(it.count ?? null),
    })),
    commonAnnotations: texts(kustomize.commonAnnotations),
    images: textsAt(kustomize, 'images').map((image) => envsubst(image, context)),
    commonLabels: expanded(kustomize.commonLabels),
    ...(kustomize.commonAnnotationsEnvsubst === true && { commonAnnotations: expanded(kustomize.commonAnnotations) }),
  };
}

/**
 * Argo CD's `parseKustomizeBuildOptions`. A branch can write the options, so none is passed on as it is written, and
 * those that would run a program or write a file have no effect.
 */
function buildFlags({ source, settings }: ApplicationContext, build: Build, facts: Facts): string[] {
  const charts = [...build.charts.values()];
  const version = textAt(source, 'kustomize', 'version');
  const written = own(settings, version ? `kustomize.buildOptions.${version}` : 'kustomize.buildOptions');
  const has = (flag: string): boolean =>
    (written ?? '').split(/\s+/).some((it) => it === flag || it === `${flag}=true`);
  const flags = [
    ...(LIFTS_RESTRICTOR.test(written ?? '') ? ['--load-restrictor=LoadRestrictionsNone'] : []),
    ...(has('--enable-managedby-label') ? ['--enable-managedby-label'] : []),
  ];
  // Where the options are not known, a chart is the evidence that they enable helm.
  if (charts.length === 0 || (written !== undefined && !has('--enable-helm'))) return flags;
  const kubeVersion = /\d+\.\d+(\.\d+)?/.exec(
    textAt(source, 'kustomize', 'kubeVersion') || (facts.kubeVersion ?? ''),
  )?.[0];
  const stated = textsAt(source, 'kustomize', 'apiVersions');
  const values = stringsIn(build.settings.flatMap(chartValuesIn));
  const served = charts.flatMap((chart) =>
    apiVersionsFor(chart, values, facts, loadCatalog(facts.kubeVersion).version),
  );
  return [
    ...flags,
    '--enable-helm',
    ...(kubeVersion ? [`--helm-kube-version=${kubeVersion}`] : []),
    ...(stated.length > 0 ? stated : [...new Set(served)]).map((api) => `--helm-api-versions=${api}`),
  ];
}
