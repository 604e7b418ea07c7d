// Identical Applications share a plan, and so are one app. The other places that have one are its copies.
import type { DeployedApp, Plan } from './deployed-app.ts';

export class Copies {
  /** Each plan's apps, by their lineage. */
  readonly #met = new Map<Plan, Map<string, DeployedApp>>();

  add(app: DeployedApp): void {
    if (!this.#met.has(app.plan)) this.#met.set(app.plan, new Map());
    this.#met.get(app.plan)!.set(routeOf(app), app);
  }

  /** Not the app's own render of itself, nor its file by a second route into one Argo CD. `takenOver` are roots. */
  of(app: DeployedApp, takenOver: ReadonlySet<DeployedApp | undefined>): DeployedApp[] {
    if (app.isRoot || app.placeholderFor) return [];
    const isSecondRoute = (it: DeployedApp): boolean =>
      definitionOf(it) === definitionOf(app) &&
      (app.instance.isDeclared || takenOver.has(it.parent) || takenOver.has(app.parent));
    return [...this.#met.get(app.plan)!.values()].filter(
      (it) => routeOf(it) !== routeOf(app) && !it.lineage.includes(app.name) && !isSecondRoute(it),
    );
  }
}

/** The app, and one like it for each of its copies. */
export function withCopies(app: DeployedApp): DeployedApp[] {
  return [app, ...(app.copies ?? []).map((origin) => ({ ...app, ...origin, copies: [] }))];
}

function routeOf({ lineage }: DeployedApp): string {
  return lineage.join('\n');
}

/** One file may hold two sets. */
function definitionOf({ definedIn, generatedBy, lineage }: DeployedApp): string {
  return generatedBy ? `${definedIn}\n${lineage.at(-1)}` : definedIn;
}
