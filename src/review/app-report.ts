import type { Change } from '../diff/change.ts';
import type { Finding, Skipped } from '../findings/finding.ts';

/** What a sync would do to one app in one environment. */
export interface AppReport {
  name: string;
  /** Its Argo CD, where the repository file declares one. */
  instance?: string;
  path: string;
  environment: string | null;
  changes: Change[];
  findings: Finding[];
  /** Why there is no answer for this app. */
  error: string | null;
  /** Set if the change adds or removes the app itself. */
  status?: 'added' | 'removed';
}

/** A changed file that could be deployed, and that no judged app reads. */
export interface Unreviewed {
  file: string;
  reason: string;
}

/** What the text, Markdown and HTML writers take: a review, or a diff, which is the case of one app. */
export interface AppsReport {
  apps: AppReport[];
  skipped: Skipped[];
  unreviewed?: Unreviewed[];
  /** The apps whose files or sources were edited, and that render the same objects. */
  unaffected?: string[];
  /** The edited files that only generators read, where no Application changes. */
  idleFiles?: string[];
  /** What was inferred, because the repository file does not say, and the schemas that stood in for CRDs. */
  assumptions?: string[];
  /** How the branch changes the repository file, which decides what is reviewed. */
  repositoryFile?: Change;
  /** The kinds and fields that the formats for people leave out. `apps` still holds them. */
  omit?: readonly string[] | undefined;
}
