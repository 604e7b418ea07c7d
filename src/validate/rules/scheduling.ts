import { all, between, required } from './checks.ts';
import type { Field } from './field.ts';
import { on, rule, type Violations, type Rule } from './rule.ts';

const SYSTEM_CLASSES = new Map([
  ['system-cluster-critical', 2_000_000_000],
  ['system-node-critical', 2_000_001_000],
]);

function priorityClass(it: Field): Violations {
  const [name, value] = [it.at('metadata', 'name'), it.at('value')];
  if (!name.text.startsWith('system-')) return between(-(2 ** 31), 1_000_000_000)(value);
  const fixed = SYSTEM_CLASSES.get(name.text);
  if (fixed === undefined) return name.problem('names that start with system- are reserved', 'choose another name');
  return value.number !== fixed && value.problem(`the value of ${name.text} is always ${fixed}`);
}

export const SCHEDULING_RULES: Rule[] = [
  rule('priority-class', [on('scheduling.v1.PriorityClass', all(priorityClass, required('preemptionPolicy')))]),
];
