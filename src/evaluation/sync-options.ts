import type { Deletions } from '../diff/options.ts';
import type { BlockingRisk } from '../diff/risks/blocking.ts';
import type { Location } from '../files/source-text.ts';
import type { KubeObject } from '../kube/object.ts';
import type { SettingKeys } from '../sync/settings.ts';
import type { TrackingMethod } from '../sync/tracking.ts';
import type { Baseline } from './baseline.ts';
import type { ApplicationSides } from './argocd/refusal-check.ts';

export interface SyncOptions {
  /** The Application's name, by which its objects are tracked. By default an app's `NAME` or `NAME-ENV`. */
  app?: string | undefined;
  /** Predicts a forced server-side apply instead of a client-side one. */
  serverSide?: boolean | undefined;
  /** How Argo CD tracks objects, where argocd-cm cannot be read. By default, what the live objects show. */
  tracking?: TrackingMethod | undefined;
  /** Blocking risks that are permitted for every object, in this run. */
  allow?: readonly BlockingRisk[] | undefined;
  /** Also asks the server about each write, where the live state is a real cluster. */
  dryRun?: boolean | undefined;
}

/** A review also knows the repository before and after the change. */
export interface ReviewedSyncOptions extends SyncOptions {
  /** The Application as it will be after the change, which decides instead of the live one. */
  application?: KubeObject | undefined;
  /** What the repository says of Argo CD's settings. */
  settings?: SettingKeys | undefined;
  /** Where the Application is written. */
  definedAt?: Location | undefined;
  /** Argo CD runs no sync of the app: it is removed, or it is applied by hand. */
  isNotSynced?: boolean | undefined;
  baseline?: Baseline | undefined;
  applicationSides?: ApplicationSides | undefined;
  deletions?: Deletions | undefined;
  /** More kinds whose deletion is `data-loss`, as `Kind.group`. */
  dataLossKinds?: readonly string[] | undefined;
  /** The policies that other apps installed on the cluster before the change. */
  earlierPolicies?: readonly KubeObject[] | undefined;
  /** For the plugin's guard, which leaves to Argo CD what that refuses by itself. */
  isRender?: boolean | undefined;
  /** Leaves out each change's `content`, which takes time to mask. */
  withoutContent?: boolean | undefined;
}
