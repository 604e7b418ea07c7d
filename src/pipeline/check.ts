import { applicationName } from '../app/app.ts';
import { isError, type Finding, type Skipped } from '../manifest/finding.ts';
import { flatMap } from '../manifest/group.ts';
import { describeObject, type KubeObject } from '../manifest/object.ts';
import { entriesOf, findingFor, nodeAt } from '../manifest/sourced.ts';
import { whereEditable } from '../render/components.ts';
import { loadCatalog, type SchemaCatalog } from '../schema/catalog.ts';
import { isCrd } from '../schema/crd.ts';
import { lowered, unknownRule, type RuleLevels } from '../validate/lowering.ts';
import { Screen } from '../validate/screen.ts';
import { validateManifests } from '../validate/validate.ts';
import { objectsOf, type Desired } from './desired.ts';
import type { Run } from './run.ts';

export interface Verdict {
  findings: Finding[];
  skipped: Skipped[];
}

/** What a real cluster says about its schemas. */
export interface ClusterSchemas {
  crds: readonly KubeObject[];
  kubeVersion?: string | undefined;
  apiVersions?: readonly string[] | undefined;
}

/** In rising order of authority: the CRDs that were given as schemas, those in the cluster, and those that the sync brings. */
export function crdsOf(all: readonly Desired[], live: readonly KubeObject[] = []): KubeObject[] {
  const given = new Set(all.map(({ crds }) => crds));
  return flatMap([...given, live, ...all.map(objectsOf)], (objects) => objects.filter(isCrd));
}

export function levelsFor({ app }: Desired, run: Run): RuleLevels {
  return { ...app?.settings.value.rules, ...run.options.rules };
}

/** Validates what was rendered. CRDs among the inputs apply to all of them. */
export async function check(all: readonly Desired[], run: Run, cluster?: ClusterSchemas): Promise<Verdict> {
  const verdicts = await checkEach(all, run, cluster);
  const skipped = distinctSkips(verdicts.flatMap((it) => it.skipped));
  return { findings: verdicts.flatMap((it) => it.findings), skipped };
}

/** What concerns no file or object, such as the Kubernetes version, is said once. */
export function distinctSkips(skipped: readonly Skipped[]): Skipped[] {
  return [...new Map(skipped.map((it, index) => [(it.file ?? it.object) ? index : it.reason, it])).values()];
}

/** A failed command before a pipe or a redirection leaves such input behind. */
function emptySkip({ manifests, findings, app, source }: Desired): Skipped[] {
  if (manifests.length > 0 || findings.some(isError) || app?.settings.value.allowEmpty) return [];
  if (app) return [{ object: applicationName(app), reason: 'it renders no object' }];
  return source ? [{ file: source.name, reason: 'it holds no object' }] : [];
}

/** As `check`, with a verdict for each of `all`. */
export async function checkEach(all: readonly Desired[], run: Run, cluster?: ClusterSchemas): Promise<Verdict[]> {
  const { kubeVersion, argocdFacts } = run.options;
  const crds = crdsOf(all, cluster?.crds);
  const catalogs = new Map<string | undefined, SchemaCatalog>();
  const verdicts: Verdict[] = [];
  const screen = new Screen();
  for (const desired of all) {
    const version = kubeVersion ?? cluster?.kubeVersion ?? desired.facts.kubeVersion ?? argocdFacts?.kubeVersion;
    if (!catalogs.has(version)) catalogs.set(version, loadCatalog(version).withCrds(crds));
    // An app's own CRDs win over another input's version of them.
    const catalog = desired.app
      ? catalogs.get(version)!.withCrds(crdsOf([desired], cluster?.crds))
      : catalogs.get(version)!;
    const apiVersions = [...desired.facts.servedApis(), ...(cluster?.apiVersions ?? argocdFacts?.apiVersions ?? [])];
    const levels = levelsFor(desired, run);
    const { app, unfinished, placeholder } = desired;
    const options = { catalog, apiVersions, levels, isApp: app !== undefined, unfinished, placeholder, screen };
    const { findings, skipped } = await validateManifests(desired.manifests, options);
    // What stopped a render cannot be lowered: the output would lack objects.
    const fromRender = desired.findings.flatMap((it) => (isError(it) ? it : lowered([it], levels)));
    verdicts.push({
      findings: [...fromRender, ...unknownRules(desired), ...atComponents(findings, desired)],
      skipped: [...emptySkip(desired), ...skipped],
    });
  }
  return verdicts;
}

function unknownRules({ app }: Desired): Finding[] {
  return [...entriesOf(nodeAt(app?.settings, 'rules')).keys()].flatMap((id) => {
    const problem = unknownRule(id);
    return problem ? findingFor(app!.settings, { ...problem, path: ['rules', id], part: 'key' }) : [];
  });
}

/** Moves what was found in a built-in template to the component that uses it. */
export function atComponents(findings: Finding[], { manifests, origins }: Desired): Finding[] {
  if (!origins || findings.length === 0) return findings;
  const components = new Map(manifests.map(({ value }, index) => [describeObject(value), origins[index]!]));
  return findings.map((finding) => {
    const component = components.get(finding.object ?? '');
    return component ? whereEditable(finding, component) : finding;
  });
}
