import { ADMISSION_RULES } from './admissionregistration.ts';
import { APIEXTENSIONS_RULES } from './apiextensions.ts';
import { APIREGISTRATION_RULES } from './apiregistration.ts';
import { APPS_RULES } from './apps.ts';
import { AUTOSCALING_RULES } from './autoscaling.ts';
import { CONFIG_RULES } from './config.ts';
import { COORDINATION_RULES } from './coordination.ts';
import { CRON_JOB_RULES } from './cron-job.ts';
import { ENDPOINTS_RULES } from './endpoints.ts';
import { FLOWCONTROL_RULES } from './flowcontrol.ts';
import { INGRESS_RULES } from './ingress.ts';
import { JOB_RULES } from './job.ts';
import { LIMIT_RANGE_RULES } from './limit-range.ts';
import { META_RULES } from './meta.ts';
import { NETWORK_POLICY_RULES } from './network-policy.ts';
import { NODE_RULES } from './node.ts';
import { POD_RULES } from './pod/index.ts';
import { POLICY_RULES } from './policy.ts';
import { QUOTA_RULES } from './quota.ts';
import { RBAC_RULES } from './rbac.ts';
import { ROUTE_RULES } from './route.ts';
import type { Rule } from './rule.ts';
import { SCHEDULING_RULES } from './scheduling.ts';
import { SELECTOR_RULES } from './selectors.ts';
import { SERVICE_RULES } from './service.ts';
import { STORAGE_RULES } from './storage.ts';

export const RULES: readonly Rule[] = [
  // Every object
  ...META_RULES,
  ...SELECTOR_RULES,

  // Pods
  ...POD_RULES,

  // Workloads
  ...APPS_RULES,
  ...JOB_RULES,
  ...CRON_JOB_RULES,
  ...AUTOSCALING_RULES,
  ...POLICY_RULES,

  // Networking and configuration
  ...SERVICE_RULES,
  ...ENDPOINTS_RULES,
  ...INGRESS_RULES,
  ...NETWORK_POLICY_RULES,
  ...CONFIG_RULES,
  ...QUOTA_RULES,
  ...LIMIT_RANGE_RULES,

  // The cluster's own set-up
  ...ADMISSION_RULES,
  ...APIEXTENSIONS_RULES,
  ...APIREGISTRATION_RULES,
  ...COORDINATION_RULES,
  ...FLOWCONTROL_RULES,
  ...NODE_RULES,
  ...RBAC_RULES,
  ...ROUTE_RULES,
  ...SCHEDULING_RULES,
  ...STORAGE_RULES,
];
