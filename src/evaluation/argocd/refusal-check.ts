// Runs Argo CD's own checks on a sync, with what the repository and the cluster each know of its Application.
import { isDeepStrictEqual } from 'node:util';
import type { Change } from '../../diff/change.ts';
import { SourceText } from '../../files/source-text.ts';
import type { Finding, Skipped } from '../../findings/finding.ts';
import { applySeverities, type RuleLevels } from '../../findings/severities.ts';
import type { KubeObject } from '../../kube/object.ts';
import { about } from '../../kube/reference.ts';
import type { LiveProjects } from '../../live/projects.ts';
import { destinationOf, kindRefusal, projectNameOf, withGlobalProjects } from '../../sync/project.ts';
import type { ArgocdSettings } from '../../sync/settings.ts';
import type { RenderedApp } from '../../workspace/rendered.ts';
import { sourced } from '../../yaml/sourced.ts';
import { applyBaseline, Baseline } from '../baseline.ts';
import { projectProblems } from './projects.ts';
import { emptyAppRefusals, placedAt, refusalsOf, type RenderedApplication, type RefusalContext } from './refusals.ts';

/** What a review knows from the repository. */
export interface ApplicationSides {
  head: Omit<RenderedApplication, 'parts'>;
  /** The app on the base, and the other Applications of its project there. What they are refused is not new. */
  earlier: () => Promise<RenderedApplication[]>;
}

export class RefusalCheck {
  readonly skipped: Skipped[] = [];
  readonly #rendered: RenderedApplication;
  readonly #earlier: ApplicationSides['earlier'];
  readonly #projects: readonly KubeObject[] | undefined;
  readonly #settings: ArgocdSettings;

  /** Without `stated`, the Application is the cluster's. */
  constructor(
    application: KubeObject,
    parts: readonly RenderedApp[],
    projects: LiveProjects,
    settings: ArgocdSettings,
    stated?: ApplicationSides,
  ) {
    this.#projects = projects === 'forbidden' ? undefined : projects;
    this.#settings = settings;
    const source = new SourceText(`Application ${application.metadata.name}`, '');
    const head = stated?.head ?? {
      application: sourced(application, { source, start: 0, end: 0 }),
      destination: destinationOf(application),
    };
    this.#rendered = this.#withLiveProject({ ...head, parts });
    this.#earlier = stated?.earlier ?? (async () => []);
    const name = projectNameOf(application);
    if (projects === 'forbidden' && !this.#rendered.project)
      this.skipped.push({ reason: `the AppProject ${name} may not be read, so what it permits was not checked` });
  }

  /**
   * Argo CD does not see a live object that its project forbids, and so never deletes it.
   * That counts only with the cluster's project: a repository may not show all that a project inherits.
   */
  whyHidden(live: KubeObject): string | undefined {
    const { project } = this.#rendered;
    const isFromCluster = project && this.#projects && this.#settings.isWhole;
    const refusal = isFromCluster && kindRefusal(project, live, live.metadata.namespace ? 'namespace' : 'cluster');
    return refusal ? `${refusal.message}, so Argo CD does not delete it` : undefined;
  }

  /** `namespace` is what the sync writes without rendering it, and `pruned` what it finds left over. */
  async refusals(
    { namespace, pruned }: Record<'namespace' | 'pruned', readonly Change[]>,
    context: RefusalContext,
    levels: RuleLevels | undefined,
  ): Promise<Finding[]> {
    const { application } = this.#rendered;
    const findings = [
      ...(await refusalsOf(this.#rendered, context)),
      ...namespace.flatMap((change) => this.#namespaceRefusals(change)),
      ...emptyAppRefusals(this.#rendered, pruned),
    ];
    // What another app holds at a new destination was not in the base's way.
    const staysPut = (it: RenderedApplication): boolean =>
      isDeepStrictEqual(it.destination, this.#rendered.destination);
    const ofBase = async (it: RenderedApplication): Promise<Finding[]> => [
      ...(await refusalsOf(this.#withLiveProject(it), context)).filter(
        ({ rule }) => rule !== 'shared-object' || staysPut(it),
      ),
      ...(it.parts.length > 0 ? emptyAppRefusals(it, pruned) : []),
    ];
    if (findings.length === 0) return [];
    const earlier = (await Promise.all((await this.#earlier()).map(ofBase))).flat();
    const news = await applyBaseline(applySeverities(findings, levels), new Baseline(async () => earlier, false));
    return withOldRefusalsFolded(news).map((finding) => ({ ...about(application.value), ...finding }));
  }

  /** CreateNamespace=true needs the project's permission like any other write. */
  #namespaceRefusals({ apiVersion, kind, name, action }: Change): Finding[] {
    if (action !== 'create' && action !== 'update') return [];
    const { application } = this.#rendered;
    const object = { apiVersion, kind, metadata: { name } };
    return projectProblems(application, this.#rendered)
      .ofObject({ object, isNamespaced: false })
      .map((it) => ({ ...placedAt(application, { ...it, path: ['spec', 'syncPolicy'] }), ...about(object) }));
  }

  /** A project that the repository surely deploys outranks the cluster's, which it is about to replace. */
  #withLiveProject(rendered: RenderedApplication): RenderedApplication {
    const { application, project, whyUncertain, whyMissing } = rendered;
    if (!this.#projects || whyMissing || (project && !whyUncertain)) return rendered;
    const name = projectNameOf(application.value);
    const named = this.#projects.filter(({ metadata }) => metadata.name === name);
    const live = named.find(({ metadata }) => metadata.namespace === application.value.metadata.namespace) ?? named[0];
    if (!live) return project || name === 'default' ? rendered : { ...rendered, whyMissing: 'the cluster has none' };
    const whole = withGlobalProjects(live, this.#projects, this.#settings.globalProjects);
    return { ...rendered, project: whole, whyUncertain: undefined };
  }
}

/**
 * A project that refused the base's objects has broken the app already, or permits more than can be seen here.
 * So the change is not to blame, and one of the old refusals stands for all.
 */
function withOldRefusalsFolded(findings: readonly Finding[]): Finding[] {
  const first = findings.find(({ rule, inBase, ref }) => rule === 'project' && inBase && ref);
  if (!first) return [...findings];
  return findings.flatMap((it) => {
    if (it.rule !== 'project' || it === first) return it;
    return it.inBase ? [] : { ...it, severity: 'warning', message: `${it.message} (it refuses the base's sync too)` };
  });
}
