import { ADMISSION_RULES } from './admissionregistration.ts';
import { APIEXTENSIONS_RULES } from './apiextensions.ts';
import { APIREGISTRATION_RULES } from './apiregistration.ts';
import { APPS_RULES } from './apps.ts';
import { AUTOSCALING_RULES } from './autoscaling.ts';
import { CONFIG_RULES } from './config.ts';
import { CRON_JOB_RULES } from './cron-job.ts';
import { ENDPOINTS_RULES } from './endpoints.ts';
import { FLOWCONTROL_RULES } from './flowcontrol.ts';
import { INGRESS_RULES } from './ingress.ts';
import { JOB_RULES } from './job.ts';
import { LIMIT_RANGE_RULES } from './limit-range.ts';
import { META_RULES } from './meta.ts';
import { NETWORK_POLICY_RULES } from './network-policy.ts';
import { OTHER_KIND_RULES } from './other-kinds.ts';
import { POD_ANNOTATION_RULES } from './pod/annotations.ts';
import { CONTAINER_RULES } from './pod/containers.ts';
import { DNS_RULES } from './pod/dns.ts';
import { ENV_RULES } from './pod/env.ts';
import { MOUNT_RULES } from './pod/mounts.ts';
import { PORT_RULES } from './pod/ports.ts';
import { PROBE_RULES } from './pod/probes.ts';
import { RESOURCE_RULES } from './pod/resources.ts';
import { POD_SCHEDULING_RULES } from './pod/scheduling.ts';
import { SECURITY_RULES } from './pod/security.ts';
import { VOLUME_RULES } from './pod/volumes.ts';
import { QUOTA_RULES } from './quota.ts';
import { RBAC_RULES } from './rbac.ts';
import { ROUTE_RULES } from './route.ts';
import type { Rule } from './rule.ts';
import { SELECTOR_RULES } from './selectors.ts';
import { SERVICE_RULES } from './service.ts';
import { STORAGE_RULES } from './storage.ts';

export const RULES: readonly Rule[] = [
  // Every object
  ...META_RULES,
  ...SELECTOR_RULES,

  // Pods
  ...POD_ANNOTATION_RULES,
  ...CONTAINER_RULES,
  ...DNS_RULES,
  ...ENV_RULES,
  ...MOUNT_RULES,
  ...PORT_RULES,
  ...PROBE_RULES,
  ...RESOURCE_RULES,
  ...POD_SCHEDULING_RULES,
  ...SECURITY_RULES,
  ...VOLUME_RULES,

  // Workloads
  ...APPS_RULES,
  ...JOB_RULES,
  ...CRON_JOB_RULES,
  ...AUTOSCALING_RULES,

  // Networking and configuration
  ...SERVICE_RULES,
  ...ENDPOINTS_RULES,
  ...INGRESS_RULES,
  ...NETWORK_POLICY_RULES,
  ...CONFIG_RULES,
  ...QUOTA_RULES,
  ...LIMIT_RANGE_RULES,

  // Cluster configuration and the rest
  ...ADMISSION_RULES,
  ...APIEXTENSIONS_RULES,
  ...APIREGISTRATION_RULES,
  ...FLOWCONTROL_RULES,
  ...RBAC_RULES,
  ...ROUTE_RULES,
  ...STORAGE_RULES,
  ...OTHER_KIND_RULES,
];
