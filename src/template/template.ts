import type { FileTree } from '../files/tree.ts';
import { InputError, type Finding } from '../findings/finding.ts';
import { dataSlips } from '../kube/slips.ts';
import type { Manifest } from '../kube/object.ts';
import { toManifests } from '../kube/read.ts';
import { unknownTag } from '../yaml/read.ts';
import type { Program } from './ast.ts';
import { checkBranches } from './branches.ts';
import { isBuiltInTree } from './built-in.ts';
import { checkProgram } from './check.ts';
import type { TemplateContext } from './context.ts';
import { Findings, TemplateError } from './error.ts';
import { Evaluator } from './evaluate.ts';
import { fillDraft } from './fill.ts';
import { readProgram, readValuesFiles } from './folder.ts';
import { HELPERS } from './helpers/index.ts';
import { Interpreter } from './interpret.ts';
import { planDraft, type PlanCache } from './plan.ts';
import { secretNamesIn, SecretTracker } from './secrets.ts';
import { ANY } from './expression-schema.ts';
import { loadValuesSchema, type ValuesSchema } from './values/schema.ts';

export interface Template {
  readonly values: ValuesSchema;
  readonly program: Program;
  /** The words under which its `writeOnly` values are given or rendered. */
  readonly secretNames: readonly string[];
  /** What is doubtful in its files, whatever the values. */
  readonly warnings: readonly Finding[];
  /** Throws an `InputError` with all that it could find. */
  render(context: TemplateContext): Manifest[];
}

/**
 * Reads and checks the template in a folder. Throws a `TemplateError` with all that can be found without values,
 * or a `FileError` if the folder is no template.
 */
export async function loadTemplate(tree: FileTree, folder: string): Promise<Template> {
  const findings = new Findings();
  const valuesFiles = readValuesFiles(tree, folder);
  const { defaults } = valuesFiles;
  const warnings = defaults ? dataSlips(defaults.name, defaults.text, { mayBeEmpty: true }) : [];
  const program = readProgram(tree, folder, findings, warnings);
  // A built-in was checked before its release, and checking it again would slow every render.
  const isBuiltIn = isBuiltInTree(tree);
  const plans: PlanCache = new Map();
  // A tag that did not parse leaves a gap in the YAML, which would give false errors.
  if (findings.all().length === 0 && !isBuiltIn) checkBranches(program, plans, findings);
  const values = await loadValuesSchema(valuesFiles, { isTrusted: isBuiltIn }).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    for (const finding of error.findings) findings.add(finding);
    return undefined;
  });
  const helpers = isBuiltIn ? HELPERS.values() : checkProgram(program, values?.schema ?? ANY, findings);
  if (findings.all().length > 0) throw new TemplateError(findings.all(), values);
  await Promise.all([...helpers].flatMap((helper) => helper.needs?.load() ?? []));
  // The built-ins' `writeOnly` values go only into Secrets or are private keys, so the masker finds them anyway.
  const secretNames = isBuiltIn ? [] : secretNamesIn(program, values!.schema);
  warnings.push(...values!.warnings, ...[...plans.values()].flatMap((plan) => plan.unknownTags.map(unknownTag)));
  return { values: values!, program, secretNames, warnings, render: (context) => render(program, plans, context) };
}

function render(program: Program, plans: PlanCache, context: TemplateContext): Manifest[] {
  const secrets = new SecretTracker(context.masker, context.secrets);
  const findings = new Findings();
  const evaluator = new Evaluator(context, secrets);
  const { budget } = evaluator;
  // A plan without documents may have had errors, which every render must report, so it is kept for this one only.
  const empty: PlanCache = new Map();
  const manifests: Manifest[] = [];

  const interpreter = new Interpreter(program, evaluator, findings, (draft) => {
    const { key } = draft;
    secrets.noteDraft(draft, key);
    if (draft.hasErrors) return;
    const plan = empty.get(key) ?? planDraft(draft, plans, budget, findings);
    if (plan.documents.length === 0) empty.set(key, plan);
    budget.spend('documents', plan.documents.length, draft.pieces[0]!);
    budget.spend('outputSize', plan.size, draft.pieces[0]!);
    for (const node of fillDraft(plan, draft, budget, findings)) {
      context.trace?.noteDocument(node, plan, draft);
      const result = toManifests(node);
      for (const manifest of result.manifests) manifests.push(manifest);
      for (const finding of result.findings) findings.add(finding);
    }
  });

  try {
    interpreter.run();
    findings.throwIfAny();
  } catch (error) {
    secrets.hideSources({ hasFailed: true });
    throw error;
  }
  secrets.hideSources({ hasFailed: false });
  return manifests;
}
