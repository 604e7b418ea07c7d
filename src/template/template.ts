import type { FileTree } from '../files/tree.ts';
import { InputError } from '../findings/finding.ts';
import type { Manifest } from '../kube/object.ts';
import { toManifests } from '../kube/read.ts';
import type { Program } from './ast.ts';
import { checkBranches } from './branches.ts';
import { holdsBuiltIns } from './built-in.ts';
import { checkProgram } from './check.ts';
import type { TemplateContext } from './context.ts';
import { TemplateError } from './error.ts';
import { Evaluator } from './evaluate.ts';
import { Findings } from './faults.ts';
import { fillDraft } from './fill.ts';
import { readProgram, readSchemaFile } from './folder.ts';
import { HELPERS } from './helpers/index.ts';
import { Interpreter } from './interpret.ts';
import { planDraft, type DraftPlan } from './plan.ts';
import { secretNamesIn, SecretTrail } from './secrets.ts';
import { ANY } from './shape.ts';
import { loadValuesSchema, type ValuesSchema } from './values/schema.ts';

export type { TemplateContext } from './context.ts';

/** By `Draft.key`. They last as long as the template, so apps that share it share them. */
type Plans = Map<string, DraftPlan>;

export interface Template {
  readonly values: ValuesSchema;
  /** The words under which its `writeOnly` values are given or rendered. */
  readonly secretNames: readonly string[];
  /** Throws an `InputError` with all that it could find. */
  render(context: TemplateContext): Manifest[];
}

/**
 * Reads and checks the template in a folder. Throws a `TemplateError` with all that can be found without values,
 * or a `FileError` if the folder is no template.
 */
export async function loadTemplate(tree: FileTree, folder: string): Promise<Template> {
  const findings = new Findings();
  const schemaFile = readSchemaFile(tree, folder);
  const program = readProgram(tree, folder, findings);
  // A built-in was checked before its release, and checking it again would slow every render.
  const isSound = holdsBuiltIns(tree);
  // A tag that did not parse has left a hole in the YAML.
  if (findings.all().length === 0 && !isSound) checkBranches(program, findings);
  const values = await loadValuesSchema(schemaFile, { isSound }).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    for (const finding of error.findings) findings.add(finding);
    return undefined;
  });
  const helpers = isSound ? HELPERS.values() : checkProgram(program, values?.schema ?? ANY, findings);
  if (findings.all().length > 0) throw new TemplateError(findings.all(), values);
  await Promise.all([...helpers].flatMap((helper) => helper.needs?.load() ?? []));
  const plans: Plans = new Map();
  // The built-ins put such values only in Secrets, or take private keys.
  const secretNames = isSound ? [] : secretNamesIn(program, values!.schema);
  return { values: values!, secretNames, render: (context) => render(program, plans, context) };
}

function render(program: Program, plans: Plans, context: TemplateContext): Manifest[] {
  const secrets = new SecretTrail(context.masker, context.secrets);
  let manifests: Manifest[] | undefined;
  try {
    return (manifests = run(program, plans, context, secrets));
  } finally {
    secrets.hideSources(manifests === undefined);
  }
}

function run(program: Program, sound: Plans, context: TemplateContext, secrets: SecretTrail): Manifest[] {
  const findings = new Findings();
  const evaluator = new Evaluator(context, secrets);
  const { budget } = evaluator;
  // A plan without documents may have had faults, which each render must report anew.
  const empty: Plans = new Map();
  const manifests: Manifest[] = [];

  new Interpreter(program, evaluator, findings, (draft) => {
    const { key } = draft;
    secrets.noteDraft(draft, key);
    if (draft.isSpoilt) return;
    let plan = sound.get(key) ?? empty.get(key);
    if (!plan) {
      plan = planDraft(draft, budget, findings);
      (plan.documents.length > 0 ? sound : empty).set(key, plan);
    }
    budget.spend('documents', plan.documents.length, draft.pieces[0]!);
    budget.spend('outputSize', plan.size, draft.pieces[0]!);
    for (const node of fillDraft(plan, draft, budget, findings)) {
      const result = toManifests(node);
      for (const manifest of result.manifests) manifests.push(manifest);
      for (const finding of result.findings) findings.add(finding);
    }
  }).run();

  findings.throwIfAny();
  return manifests;
}
