import type { FileTree } from '../../files/tree.ts';
import type { Manifest } from '../../kube/object.ts';
import type { JsonObject } from '../../util/json.ts';
import type { RenderedApp } from '../../workspace/rendered.ts';
import type { Run } from '../../workspace/run.ts';
import type { RemoteCharts } from './remote-charts.ts';

/** One source of an Application. Making it reads what a render would read, so that the tree records its reach. */
export interface Source {
  /** Set for a keelson app. */
  readonly app?: { folder: string; environment: string | undefined };
  readonly isChart?: boolean;
  render(run: Run): Promise<RenderedApp>;
}

export interface SourceContext {
  /** With the folder's overrides applied. */
  source: JsonObject;
  application: Manifest;
  /** The Application's name, as Argo CD tracks it. */
  name: string;
  tree: FileTree;
  /** The name of the repository's own folder. */
  rootName: string;
  charts: RemoteCharts;
  isHere: (repoURL: string) => boolean;
  /** Whether a `targetRevision` may be the branch that the change is merged into. */
  isThisBranch: (revision: string) => boolean;
}
