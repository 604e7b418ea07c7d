import { APPS_RULES } from './apps.ts';
import type { Rule } from './rule.ts';

export const RULES: readonly Rule[] = [
  // Every object

  // Pods

  // Workloads
  ...APPS_RULES,

  // Networking and configuration

  // The cluster's own set-up
];
