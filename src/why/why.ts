import { linesLost } from '../diff/masked.ts';
import type { Finding } from '../findings/finding.ts';
import { describeObject, type Manifest } from '../kube/object.ts';
import { isWriteOnly } from '../schema/walk.ts';
import { credentialsUnder } from '../secrets/credentials.ts';
import { HIDDEN, type Masker } from '../secrets/masker.ts';
import { describe } from '../template/value.ts';
import { formatPath, toPointer, valueAt, type FieldPath } from '../util/field-path.ts';
import { isEqual, isObject, stringsIn, type Json } from '../util/json.ts';
import type { RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { locationOf, nodeAt, type Sourced } from '../yaml/sourced.ts';
import { historyOf, type FieldHistory, type FieldWrite } from './history.ts';
import { settingsOf, type Setting, type ValuesOwner } from './settings.ts';
import { lineAt, shownField, type Line } from './shown.ts';

/** One line that set a field, or a value. */
export interface WhyStep extends Line {
  by: FieldWrite['by'] | Setting['by'];
  environment?: string;
  /** What it set: null for nothing, and `{}` or `[]` for any map or list, whose content is left out. */
  value: Json;
  /** A later step replaced it. */
  overridden: boolean;
}

export interface WhyResult extends Answer {
  /** The render's warnings. */
  findings: Finding[];
}

interface Answer {
  object: string;
  field: string;
  /** Missing if the object lacks the field. */
  value?: Json;
  component: string | null;
  /** From first to last. */
  writes: WhyStep[];
  /** The component's values that went into the field or the conditions around it, each from its weakest setting to its strongest. */
  values: { name: string; settings: WhyStep[] }[];
  /** Files of a kustomization that have the field, in no order. */
  candidates: WhyStep[];
  /** The conditions that let the field through, and what is not known or is a guess. */
  notes: string[];
}

export interface Question {
  rendered: RenderedApp;
  manifest: Manifest;
  /** As it was asked for, and where that is. */
  field: string;
  path: FieldPath;
}

const CHART_NOTE =
  'helm names only the file that wrote an object. The values are a guess: those that appear in the field';
const OVERLAY_NOTE =
  "kustomize does not say what wrote a field. A kustomization's own settings and inline patches may have, too";

/** The result holds no secret. */
export async function answer(question: Question, run: Run): Promise<Answer> {
  const { rendered, manifest, path } = question;
  const { masker } = run;
  const { value, isSecret } = shownField(manifest, path, masker);
  const history = historyOf(rendered, manifest, path);
  const { component } = history;
  const candidates =
    component?.type === 'kustomize'
      ? await (await import('./guesses.ts')).kustomizeFilesWith(manifest.value, path, component, rendered.app!, masker)
      : [];
  const reasons = history.conditions.map(({ at, isTrue }) => {
    const { file, line } = locationOf(at);
    return masker.text(`${describe(at)} is ${isTrue} at ${file}:${line}, so this branch is taken`);
  });
  return {
    object: describeObject(manifest.value),
    field: masker.name(question.field),
    ...(value !== undefined && { value }),
    component: component?.name ?? null,
    writes: stepsOf(history.writes, isSecret, masker),
    values: await valuesBehind(question, history, isSecret, run),
    candidates: candidates.flatMap((node) => stepsOf([{ by: 'kustomize', at: node, node }], isSecret, masker)),
    notes: component?.type === 'helm' ? [CHART_NOTE] : component?.type === 'kustomize' ? [OVERLAY_NOTE] : reasons,
  };
}

async function valuesBehind(
  { rendered: { app, trace }, path: field }: Question,
  { component, writes, values, conditions }: FieldHistory,
  isSecretField: boolean,
  run: Run,
): Promise<WhyResult['values']> {
  if (!app || !component) return [];
  const overrides = await run.overridesFor(app);
  const all = [values, ...conditions.map((it) => it.values)].flat();
  const read = [...new Map(all.map((path) => [toPointer(path), path])).values()];
  const traced = trace!.templates.get(component.name);
  const known: { owner: ValuesOwner; values: Sourced; paths: FieldPath[] } | undefined =
    writes[0]?.by === 'helm'
      ? (await import('./guesses.ts')).chartValuesIn(writes[0].node?.value, field, component, app, overrides)
      : traced && { owner: traced.template.values, values: traced.values, paths: read };
  if (!known) return [];
  const { masker } = run;
  return known.paths.map((path) => {
    const settingsAt = (at: FieldPath): Setting[] => settingsOf(at, known.owner, component, app, overrides);
    const depth = path.findIndex((step) => typeof step === 'number');
    const list = path.slice(0, depth);
    if (depth > 0) learnReplacedItems(valueAt(known.values.value, list), settingsAt(list), masker);
    const settings = settingsAt(path);
    const isSecret =
      isSecretField || isWriteOnly(known.owner.schema, path) || isSecretValue(known.values, path, settings, masker);
    return { name: masker.name(formatPath(['values', ...path])), settings: stepsOf(settings, isSecret, masker) };
  });
}

/** A list is replaced whole, so an old secret may stand in the place of any item. */
function learnReplacedItems(inForce: Json | undefined, settings: readonly Setting[], masker: Masker): void {
  const earlier = settings.map(({ node }) => node.value);
  masker.addValue(credentialsUnder('', earlier));
  if (inForce && !isEqual(masker.value(inForce), inForce)) masker.addValue(linesLost(stringsIn(earlier), inForce));
}

/** The masker never meets a value that another overrides, so that one is judged by its name and by the one in force. */
function isSecretValue(values: Sourced, path: FieldPath, settings: readonly Setting[], masker: Masker): boolean {
  const [node, value] = [nodeAt(values, ...path), valueAt(values.value, path)];
  if (node && (masker.holds(node) || !isEqual(masker.value(node.value), value))) return true;
  return settings.some((it) => credentialsUnder(String(path.at(-1)), it.node.value).length > 0);
}

function stepsOf(all: readonly (FieldWrite | Setting)[], isSecret: boolean, masker: Masker): WhyStep[] {
  const shown = (value: Json): Json => {
    if (typeof value === 'object') return value && (isObject(value) ? {} : []);
    return isSecret ? HIDDEN : masker.value(value);
  };
  return all.map((step, index) => ({
    by: step.by,
    ...('environment' in step && step.environment !== undefined && { environment: step.environment }),
    ...lineAt('at' in step ? step.at : step.node, masker),
    value: shown(step.node?.value ?? null),
    // Maps merge.
    overridden: all.slice(index + 1).some(({ node }) => !isObject(node?.value) || !isObject(step.node?.value)),
  }));
}
