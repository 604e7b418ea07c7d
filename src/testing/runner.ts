import { evaluate, type Verdict } from '../evaluation/evaluate.ts';
import type { Place } from '../files/repository.ts';
import { isWritten, writeFiles, type FileContent } from '../files/write.ts';
import { asInputError, InputError, isError, type Finding, type Skipped } from '../findings/finding.ts';
import { Masker } from '../secrets/masker.ts';
import type { Run } from '../workspace/run.ts';
import { itemsOf, locationOf, nodeAt, type Sourced } from '../yaml/sourced.ts';
import { judgeAbsences, Seen, type Output } from './absences.ts';
import type { Case, Expectation } from './cases.ts';
import { Coverage, type CoverageResult } from './coverage.ts';
import { checkExpectation, failureAt, mentions, type Failure } from './expect.ts';
import { checkSnapshot, savedSnapshots, snapshotOf, snapshotPlace } from './snapshots.ts';
import { openSubject, type Subject } from './subject.ts';
import type { Suite } from './suites.ts';

/** One case, in one environment. */
export interface CaseResult {
  file: string;
  line: number;
  name: string;
  environment: string | null;
  passed: boolean;
  failures: Failure[];
  /** What rendering and validation found, unless the case expects it. */
  findings: Finding[];
}

export interface TestResult extends Verdict {
  passed: boolean;
  cases: CaseResult[];
  /** With `update`: the snapshots that changed, and those that no case uses any more. */
  written: string[];
  removed: string[];
  coverage?: CoverageResult;
}

export interface RunnerOptions {
  /** Runs an app's cases only in this environment. */
  env?: string | undefined;
  /** Saves snapshots instead of comparing with them. */
  update?: boolean | undefined;
  /** Lists the branches of templates that no case takes. */
  coverage?: boolean | undefined;
}

/** What the cases of one test file gather. */
interface Gathered {
  seen: Seen;
  /** Of the cases that expect something to be absent. */
  outputs: Map<CaseResult, Output>;
}

/** Runs test files one after another, and gathers their results. */
export class Runner {
  readonly #options: RunnerOptions;
  readonly #run: Run;
  readonly #cases: CaseResult[] = [];
  /** Of the files whose cases could not run. */
  readonly #findings: Finding[] = [];
  readonly #skipped: Skipped[] = [];
  readonly #coverage = new Coverage();
  readonly #snapshots: FileContent[] = [];
  readonly #unused: Place[] = [];

  constructor(options: RunnerOptions, run: Run) {
    this.#options = options;
    this.#run = run;
  }

  async runSuite(suite: Suite): Promise<void> {
    const subject = await openSubject(suite, this.#run).catch(findingsOf);
    if (Array.isArray(subject)) return void this.#findings.push(...subject);
    if (subject.template) this.#coverage.add(subject.template.program);
    const { env } = this.#options;
    const used = new Set<string>();
    const gathered: Gathered = { seen: new Seen(), outputs: new Map() };
    for (const it of subject.cases) {
      for (const environment of subject.environmentsOf(it.value)) {
        const snapshot = it.value.snapshot ? snapshotPlace(suite.file, it.value.name, environment) : undefined;
        if (snapshot) used.add(snapshot.path);
        if (suite.isApp && env !== undefined && environment !== undefined && environment !== env) continue;
        this.#cases.push(await this.#runCase(subject, it, environment, snapshot, gathered));
      }
    }
    const seen = suite.isApp && env !== undefined ? undefined : gathered.seen;
    for (const [result, output] of gathered.outputs) {
      const { failures, skipped } = judgeAbsences(output, seen);
      result.failures.push(...failures);
      this.#skipped.push(...skipped);
      result.passed &&= result.failures.length === 0;
    }
    this.#unused.push(...savedSnapshots(suite.file).filter(({ path }) => !used.has(path)));
  }

  /** A file that could not be read may have had such a case. */
  hasRunIn(environment: string): boolean {
    return this.#findings.length > 0 || this.#cases.some((it) => it.environment === environment);
  }

  /** Writes the snapshots, if asked to. */
  finish(): TestResult {
    const { update, coverage } = this.#options;
    const display = ({ tree, path }: Place): string => tree.display(path);
    const written = this.#snapshots.filter((it) => !isWritten(it));
    if (update) writeFiles(written, this.#unused);
    const unused = update
      ? []
      : this.#unused.map((it) => ({ file: display(it), reason: 'no case uses this snapshot; --update removes it' }));
    const distinct = new Map(this.#skipped.map((it) => [[it.file, it.object, it.reason].join('\n'), it]));
    return {
      passed: this.#findings.length === 0 && this.#cases.every((it) => it.passed),
      cases: this.#cases,
      findings: this.#run.report(this.#findings),
      skipped: [...distinct.values(), ...unused],
      written: written.map(display),
      removed: update ? this.#unused.map(display) : [],
      ...(coverage && { coverage: this.#coverage.result() }),
    };
  }

  async #runCase(
    subject: Subject,
    it: Sourced<Case>,
    environment: string | undefined,
    snapshot: Place | undefined,
    gathered: Gathered,
  ): Promise<CaseResult> {
    // A snapshot must not depend on the secrets of the cases before it.
    const run = this.#run.fork({ masker: new Masker() });
    const { masker } = run;
    const { name, fails } = it.value;
    const failures: Failure[] = [];
    const expectations = itemsOf(nodeAt(it, 'expect')) as Sourced<Expectation>[];
    const absences = expectations.filter(({ value }) => value.absent);
    let findings: Finding[];
    let output: Output | undefined;
    try {
      const rendered = await subject.render(it, environment, run);
      for (const { template, trace } of rendered.trace!.templates.values()) this.#coverage.add(template.program, trace);
      const verdict = await evaluate([rendered], run);
      findings = verdict.findings;
      // An empty output may be just what the case expects.
      if (rendered.manifests.length > 0)
        this.#skipped.push(...verdict.skipped.map((skip) => ({ ...skip, reason: masker.text(skip.reason) })));
      gathered.seen.add(rendered);
      if (!rendered.findings.some(isError)) {
        failures.push(...expectations.flatMap((expectation) => checkExpectation(expectation, rendered, masker) ?? []));
        if (absences.length > 0) output = { rendered, run, absences };
      }
      if (snapshot && !findings.some(isError)) {
        if (!this.#options.update) failures.push(...checkSnapshot(snapshot, nodeAt(it, 'snapshot')!, rendered, masker));
        else if (failures.length === 0) this.#snapshots.push(snapshotOf(snapshot, rendered, masker));
      }
    } catch (error) {
      findings = findingsOf(asInputError(error) instanceof InputError ? error : masker.error(error));
    }

    const errors = findings.filter(isError);
    if (fails !== undefined) {
      const message = errors.length === 0 ? 'it should fail, and there is no error' : 'no error has the expected text';
      if (errors.some((error) => mentions(error, fails))) findings = [];
      else failures.push(failureAt(nodeAt(it, 'fails')!, message, { expected: masker.text(fails) }));
    }
    const { file, line } = locationOf(it);
    const passed = failures.length === 0 && !findings.some(isError);
    const result = {
      file,
      line,
      name,
      environment: environment ?? null,
      passed,
      failures,
      findings: run.report(findings),
    };
    if (output) gathered.outputs.set(result, output);
    return result;
  }
}

/** Rethrows any error that is not about the input. */
function findingsOf(thrown: unknown): Finding[] {
  const error = asInputError(thrown);
  if (error instanceof InputError) return [...error.findings];
  throw error;
}
