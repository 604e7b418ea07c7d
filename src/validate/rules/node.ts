import { validLabels } from './meta.ts';
import { dnsLabel, keysNamed, named } from './names.ts';
import { containerResource } from './resource-names.ts';
import type { Rule } from './rule.ts';

export const NODE_RULES: readonly Rule[] = [
  {
    id: 'runtime-class',
    checks: {
      'node.v1.RuntimeClass handler': named(dnsLabel),
      'node.v1.Overhead podFixed.*': (it) =>
        it.text.startsWith('-') && it.problem(`the overhead of ${it.name} cannot be negative`),
      'node.v1.Overhead podFixed': keysNamed(containerResource),
      'node.v1.Scheduling nodeSelector': validLabels,
    },
  },
];
