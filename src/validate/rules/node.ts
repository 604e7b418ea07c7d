import { validLabels } from './meta.ts';
import { dnsLabel, keysNamed, named } from './names.ts';
import { containerResource } from './resource-names.ts';
import { on, rule, type Rule } from './rule.ts';

export const NODE_RULES: Rule[] = [
  rule('runtime-class', [
    on('node.v1.RuntimeClass handler', named(dnsLabel)),
    on(
      'node.v1.Overhead podFixed.*',
      (it) => it.text.startsWith('-') && it.problem(`the overhead of ${it.name} cannot be negative`),
    ),
    on('node.v1.Overhead podFixed', keysNamed(containerResource)),
    on('node.v1.Scheduling nodeSelector', validLabels),
  ]),
];
