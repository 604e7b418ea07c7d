import { isError, type Finding, type Skipped } from '../manifest/finding.ts';
import { describeObject, type KubeObject } from '../manifest/object.ts';
import { entriesOf, findingFor, nodeAt } from '../manifest/sourced.ts';
import { whereEditable } from '../render/components.ts';
import { loadCatalog, type SchemaCatalog } from '../schema/catalog.ts';
import { lowered, unknownRule } from '../validate/lowering.ts';
import { validateManifests } from '../validate/validate.ts';
import { objectsOf, type Desired } from './desired.ts';
import type { Run } from './run.ts';

export interface Verdict {
  findings: Finding[];
  skipped: Skipped[];
}

/** The CRDs that are among the objects, or were given beside them. */
export function crdsOf(all: readonly Desired[]): KubeObject[] {
  const objects = new Set(all.flatMap((desired) => [...desired.crds, ...objectsOf(desired)]));
  return [...objects].filter(({ kind }) => kind === 'CustomResourceDefinition');
}

/** Validates what was rendered. CRDs among the inputs apply to all of them. */
export async function check(all: readonly Desired[], run: Run): Promise<Verdict> {
  const crds = crdsOf(all);
  const catalogs = new Map<string | undefined, SchemaCatalog>();
  const verdicts: Verdict[] = [];
  for (const desired of all) {
    const version = desired.facts.kubeVersion ?? run.options.argocdFacts?.kubeVersion;
    if (!catalogs.has(version)) catalogs.set(version, loadCatalog(version).withCrds(crds));
    // An app's own CRDs win over another input's version of them.
    const catalog = desired.app ? catalogs.get(version)!.withCrds(crdsOf([desired])) : catalogs.get(version)!;
    const apiVersions = [...desired.facts.servedApis(), ...(run.options.argocdFacts?.apiVersions ?? [])];
    const levels = { ...desired.app?.settings.value.rules, ...run.options.rules };
    const options = { catalog, apiVersions, levels, isApp: desired.app !== undefined, unfinished: desired.unfinished };
    const { findings, skipped } = await validateManifests(desired.manifests, options);
    // What stopped a render cannot be lowered: the output would lack objects.
    const fromRender = desired.findings.flatMap((it) => (isError(it) ? it : lowered([it], levels)));
    verdicts.push({ findings: [...fromRender, ...unknownRules(desired), ...atComponents(findings, desired)], skipped });
  }
  return { findings: verdicts.flatMap((it) => it.findings), skipped: verdicts.flatMap((it) => it.skipped) };
}

function unknownRules({ app }: Desired): Finding[] {
  return [...entriesOf(nodeAt(app?.settings, 'rules')).keys()].flatMap((id) => {
    const problem = unknownRule(id);
    return problem ? findingFor(app!.settings, { ...problem, path: ['rules', id], part: 'key' }) : [];
  });
}

function atComponents(findings: Finding[], { manifests, origins }: Desired): Finding[] {
  if (!origins || findings.length === 0) return findings;
  const components = new Map(manifests.map(({ value }, index) => [describeObject(value), origins[index]!]));
  return findings.map((finding) => {
    const component = components.get(finding.object ?? '');
    return component ? whereEditable(finding, component) : finding;
  });
}
