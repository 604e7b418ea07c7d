import type { App } from '../app/app.ts';
import { environmentsOf } from '../app/app-file.ts';
import { lockKey, lockPath, lockText, readLock, type LockedCluster } from '../app/lock-file.ts';
import type { Verdict } from '../evaluation/evaluate.ts';
import { asOnlyWriter, type FileContent, isWritten, writeFiles } from '../files/write.ts';
import { FileError } from '../util/errors.ts';
import type { Place } from '../files/repository.ts';
import { InputError, isError, type Finding } from '../findings/finding.ts';
import { expectIdentity } from '../live/connect.ts';
import { Connections } from '../live/connections.ts';
import type { ClusterOptions, InputOptions } from '../workspace/options.ts';
import { Run } from '../workspace/run.ts';
import { lockChanges, type LockChange } from './changes.ts';
import { isMissingCrdFolder, SavedCrds } from './crds.ts';
import { isComplete, survey } from './resolve-facts.ts';
import { findTargets, type Target } from './targets.ts';

export interface LockOptions extends InputOptions, ClusterOptions {
  /** An app, or a folder of them. */
  path: string;
  /** The time by which certificates' expiry is judged. */
  now: Date;
  /** Takes a cluster whose identity differs from the lock's. */
  acceptCluster?: boolean | undefined;
  /** A folder for the CRDs of the custom kinds that the apps render. */
  saveCrds?: string | undefined;
}

/** If `findings` has an error, the cluster lacks a value that a render needs, and there is nothing to write. */
export interface LockPlan extends Verdict {
  /** Every lock and saved CRD, stale or not. */
  files: FileStatus[];
  /** Writes the stale files, or none if another run has changed one of those locks since it was read. */
  write: () => void;
}

export interface FileStatus {
  file: string;
  stale: boolean;
  /** None for a CRD. */
  changes: LockChange[];
}

/** What the locks should hold, and how they differ from that. Throws an InputError if an app cannot be rendered. */
export function planLock(options: LockOptions): Promise<LockPlan> {
  return Run.start(options, async (run) => {
    const connections = new Connections(options, run);
    try {
      const planner = new Planner(options, connections, run);
      for (const target of await findTargets(options.path, options, run)) await planner.add(target);
      return planner.finish();
    } finally {
      connections.close();
    }
  });
}

interface PlannedFile {
  content: FileContent;
  status: FileStatus;
}

/** `basis` is the text that the new one was made from, if there was a lock. */
type PlannedLock = PlannedFile & { basis: string | undefined };

class Planner {
  readonly #locks: PlannedLock[] = [];
  readonly #findings: Finding[] = [];
  readonly #renderErrors: Finding[] = [];
  readonly #options: LockOptions;
  readonly #connections: Connections;
  readonly #run: Run;
  readonly #crds: SavedCrds | undefined;

  constructor(options: LockOptions, connections: Connections, run: Run) {
    this.#options = options;
    this.#connections = connections;
    this.#run = run;
    this.#crds = options.saveCrds === undefined ? undefined : new SavedCrds(options.saveCrds, run.paths.cwd);
  }

  async add({ file, apps }: Target): Promise<void> {
    const place = { tree: file.folder.tree, path: lockPath(file.folder) };
    const basis = textAt(place);
    const before = new Map(Object.entries((await readLock(file.folder))?.environments ?? {}));
    const existing = new Set(environmentsOf(file).map(lockKey));
    const after = new Map([...before].filter(([key]) => existing.has(key)));
    let isWhole = true;
    for (const app of apps) {
      const key = lockKey(app.environment);
      const found = await this.#ask(app, before.get(key));
      if (found) after.set(key, found);
      else isWhole = false;
    }
    const content = { ...place, text: lockText(after) };
    const changes = lockChanges(before, after, this.#run.masker);
    this.#locks.push({
      content,
      basis,
      status: { file: nameOf(content), stale: !isWhole || changes.length > 0, changes },
    });
  }

  finish(): LockPlan {
    if (this.#renderErrors.length > 0) throw new InputError([...this.#renderErrors, ...this.#findings]);
    const crds = (this.#crds?.files() ?? []).map((content) => ({
      content,
      status: { file: nameOf(content), stale: !isWritten(content), changes: [] },
    }));
    const isDue = ({ status }: PlannedFile): boolean => status.stale && !this.#findings.some(isError);
    return {
      files: [...this.#locks, ...crds].map(({ status }) => status),
      write: () => write(this.#locks.filter(isDue), crds.filter(isDue)),
      findings: this.#run.report(this.#findings),
      skipped: this.#crds?.skipped ?? [],
    };
  }

  /** What to record for an app in one environment; nothing if the cluster lacks some of it. */
  async #ask(app: App, locked: LockedCluster | undefined): Promise<LockedCluster | undefined> {
    const { cluster, ...known } = await this.#connections.for(app);
    if (!this.#options.acceptCluster) expectIdentity([{ app, locked }], known.identity);
    const result = await survey(app, cluster, known, this.#options.now, this.#run);
    this.#findings.push(...result.findings.map((finding) => inEnvironment(finding, app)));
    // For a value that is not locked, the survey has the reason.
    const errors = result.desired.findings.filter((it) => isError(it) && it.rule !== 'not-locked');
    this.#renderErrors.push(...errors.filter((it) => !(this.#crds && isMissingCrdFolder(it, app))));
    if (!isComplete(result)) return undefined;
    await this.#crds?.add(app, result.desired, cluster);
    return result.found;
  }
}

function write(locks: readonly PlannedLock[], crds: readonly PlannedFile[]): void {
  const contentOf = ({ content }: PlannedFile): FileContent => content;
  asOnlyWriter(locks.map(contentOf), () => {
    const changed = locks.find(({ content, basis }) => textAt(content) !== basis && !isWritten(content));
    if (changed) {
      throw new FileError(
        `${changed.status.file} changed while the cluster was read, so nothing was written`,
        'run keelson lock again',
      );
    }
    writeFiles([...locks, ...crds].map(contentOf));
  });
}

function textAt({ tree, path }: Place): string | undefined {
  return tree.kind(path) && tree.read(path).text;
}

function nameOf({ tree, path }: FileContent): string {
  return tree.display(path);
}

/** Environments share the app's lines, so a line does not tell which cluster is meant. */
function inEnvironment(finding: Finding, { environment }: App): Finding {
  return environment === undefined ? finding : { ...finding, message: `in ${environment}, ${finding.message}` };
}
