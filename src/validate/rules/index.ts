import { ADMISSION_RULES } from './admissionregistration.ts';
import { APIREGISTRATION_RULES } from './apiregistration.ts';
import { APPS_RULES } from './apps.ts';
import { COORDINATION_RULES } from './coordination.ts';
import { FLOWCONTROL_RULES } from './flowcontrol.ts';
import { NODE_RULES } from './node.ts';
import { RBAC_RULES } from './rbac.ts';
import type { Rule } from './rule.ts';
import { SCHEDULING_RULES } from './scheduling.ts';
import { STORAGE_RULES } from './storage.ts';

export const RULES: readonly Rule[] = [
  // Every object

  // Pods

  // Workloads
  ...APPS_RULES,

  // Networking and configuration

  // The cluster's own set-up
  ...ADMISSION_RULES,
  ...APIREGISTRATION_RULES,
  ...COORDINATION_RULES,
  ...FLOWCONTROL_RULES,
  ...NODE_RULES,
  ...RBAC_RULES,
  ...SCHEDULING_RULES,
  ...STORAGE_RULES,
];
