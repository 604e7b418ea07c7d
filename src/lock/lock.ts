import type { App } from '../app/app.ts';
import { environmentsOf } from '../app/app-file.ts';
import { lockKey, lockPath, lockText, readLock, type LockedCluster } from '../app/lock-file.ts';
import type { Verdict } from '../evaluation/evaluate.ts';
import { asOnlyWriter, type FileContent, isWritten, writeFiles } from '../files/write.ts';
import { FileError } from '../util/errors.ts';
import type { Place } from '../files/repository.ts';
import { InputError, isError, type Finding } from '../findings/finding.ts';
import type { Connections } from '../live/connections.ts';
import type { PathOptions } from '../workspace/options.ts';
import type { Run } from '../workspace/run.ts';
import { lockChanges, type LockChange } from './changes.ts';
import { isMissingCrdFolder, SavedCrds } from './crds.ts';
import { resolveFacts } from './resolve-facts.ts';
import { SavedSchemas } from './schemas.ts';
import { findAppsToLock } from './apps.ts';

export interface LockOptions extends PathOptions {
  /** Writes nothing, and only reports what is stale. */
  check?: boolean | undefined;
  /** Accepts a cluster whose identity differs from the lock's. */
  acceptCluster?: boolean | undefined;
  /** A folder for the CRDs of the custom kinds that the apps render. */
  saveCrds?: string | undefined;
  /** Saves the built-in schemas of a cluster whose version is not bundled: in this folder, or beside each lock. */
  saveSchemas?: string | boolean | undefined;
}

/** If `findings` has an error, the cluster lacks a value that a render needs, and nothing can be written. */
export interface LockResult extends Verdict {
  /** Every lock, saved CRD and file of schemas, stale or not. */
  files: FileStatus[];
}

export interface FileStatus {
  file: string;
  stale: boolean;
  /** Only a lock has any. */
  changes: LockChange[];
}

interface PlannedFile {
  content: FileContent;
  status: FileStatus;
  /** Of a lock: its text before the cluster was read. */
  original?: string | undefined;
}

/** What the locks should hold, and a function that writes the stale ones. Throws an InputError if an app cannot be rendered. */
export async function planLock(
  options: LockOptions,
  connections: Connections,
  run: Run,
): Promise<LockResult & { write: () => void }> {
  const locks: PlannedFile[] = [];
  const findings: Finding[] = [];
  const renderErrors: Finding[] = [];
  const savedCrds = options.saveCrds === undefined ? undefined : new SavedCrds(options.saveCrds, run.paths.cwd);
  const { saveSchemas } = options;
  const savedSchemas = saveSchemas
    ? new SavedSchemas(saveSchemas === true ? undefined : saveSchemas, run.paths.cwd)
    : undefined;

  /** What to record for an app in one environment; nothing if the cluster lacks some of it. */
  async function readEntry(app: App, locked: LockedCluster | undefined): Promise<LockedCluster | undefined> {
    const cluster = await connections.for([options.acceptCluster || !locked ? { app } : { app, locked }]);
    const resolved = await resolveFacts(app, cluster, run);
    findings.push(...resolved.findings.map((finding) => inEnvironment(finding, app)));
    // For a value that is not locked, `resolved.findings` has the reason.
    const errors = resolved.rendered.findings.filter((it) => isError(it) && it.rule !== 'not-locked');
    renderErrors.push(...errors.filter((it) => !(savedCrds && isMissingCrdFolder(it, app))));
    findings.push(...resolved.rendered.findings.filter((it) => !isError(it)));
    if (resolved.findings.some(isError)) return undefined;
    await savedCrds?.add(app, resolved.rendered, cluster);
    await savedSchemas?.add(app, cluster);
    return resolved.entry;
  }

  for (const { file, apps } of await findAppsToLock(options, run)) {
    const place = { tree: file.folder.tree, path: lockPath(file.folder) };
    const original = textAt(place);
    const before = new Map(Object.entries((await readLock(file.folder))?.environments ?? {}));
    const existing = new Set(environmentsOf(file).map(lockKey));
    const after = new Map([...before].filter(([key]) => existing.has(key)));
    let isComplete = true;
    for (const app of apps) {
      const key = lockKey(app.environment);
      const entry = await readEntry(app, before.get(key));
      if (entry) after.set(key, entry);
      else isComplete = false;
    }
    const changes = lockChanges(before, after, run.masker);
    const status = { file: nameOf(place), stale: !isComplete || changes.length > 0, changes };
    locks.push({ content: { ...place, text: lockText(after) }, status, original });
  }
  if (renderErrors.length > 0) throw new InputError([...renderErrors, ...findings]);

  const saved = [savedCrds, savedSchemas]
    .flatMap((it) => it?.files() ?? [])
    .map((content) => ({
      content,
      status: { file: nameOf(content), stale: !isWritten(content), changes: [] },
    }));
  const isStale = ({ status }: PlannedFile): boolean => status.stale;
  return {
    files: [...locks, ...saved].map(({ status }) => status),
    findings: run.report(findings),
    skipped: savedCrds?.skipped ?? [],
    write: () => write(locks.filter(isStale), saved.filter(isStale)),
  };
}

/** Writes nothing if another run has changed one of the locks since it was read. */
function write(locks: readonly PlannedFile[], saved: readonly PlannedFile[]): void {
  const contentOf = ({ content }: PlannedFile): FileContent => content;
  asOnlyWriter(locks.map(contentOf), () => {
    const changed = locks.find(({ content, original }) => textAt(content) !== original && !isWritten(content));
    if (changed) {
      throw new FileError(
        `${changed.status.file} changed while the cluster was read, so nothing was written`,
        'run keelson lock again',
      );
    }
    writeFiles([...locks, ...saved].map(contentOf));
  });
}

function textAt({ tree, path }: Place): string | undefined {
  return tree.kind(path) && tree.read(path).text;
}

function nameOf({ tree, path }: Place): string {
  return tree.display(path);
}

/** Environments share the app's lines, so a line does not tell which cluster is meant. */
function inEnvironment(finding: Finding, { environment }: App): Finding {
  return environment === undefined ? finding : { ...finding, message: `in ${environment}, ${finding.message}` };
}
