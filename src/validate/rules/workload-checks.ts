// Checks that workloads and disruption budgets share. Upstream: ValidatePositiveIntOrPercent, IsNotMoreThan100Percent.
import { unmetKey } from '../../kube/selector.ts';
import type { Json } from '../../util/json.ts';
import { atLeast } from './checks.ts';
import type { Field } from './field.ts';
import type { Check, Violations } from './rule.ts';

const PERCENTAGE = /^\d+%$/;

/** A count of pods, or a percentage of them. */
export const countOrPercentage: Check = (field) => {
  if (typeof field.value !== 'string') return atLeast(0)(field);
  const hint = /^\d+$/.test(field.text) ? `write ${field.text} without quotes, or ${field.text}%` : undefined;
  return (
    !PERCENTAGE.test(field.text) &&
    field.problem(
      `${field.name} must be a whole number or a percentage such as 25%, not ${JSON.stringify(field.text)}`,
      hint,
    )
  );
};

export const countOrPercentageUpTo100: Check = (field) =>
  countOrPercentage(field) ||
  (field.text !== '' && amountOf(field)! > 100 && field.problem(`${field.name} cannot be more than 100%`));

/** The number in a count or a percentage. */
export function amountOf(field: Field): number | undefined {
  return PERCENTAGE.test(field.text) ? Number.parseInt(field.text) : field.number;
}

/** For a workload's spec: `selector`, as a LabelSelector, picks the pods of its template. */
export function selectsTemplate(spec: Field, selector: Json | undefined): Violations {
  const labels = spec.at('template', 'metadata', 'labels');
  const key = unmetKey(selector, labels.value);
  if (key === undefined) return false;
  const label = labels.at(key);
  const hint = 'make the selector and template.metadata.labels agree';
  return label.isSet
    ? label.problem(`the selector does not match the template's label ${key}: ${label.text}`, hint)
    : labels.problem(`the selector needs the label ${key}, which the template lacks`, hint);
}
