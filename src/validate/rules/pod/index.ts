import type { Rule } from '../rule.ts';
import { POD_ANNOTATION_RULES } from './annotations.ts';
import { CONTAINER_RULES } from './containers.ts';
import { DNS_RULES } from './dns.ts';
import { ENV_RULES } from './env.ts';
import { MOUNT_RULES } from './mounts.ts';
import { PORT_RULES } from './ports.ts';
import { PROBE_RULES } from './probes.ts';
import { RESOURCE_RULES } from './resources.ts';
import { POD_SCHEDULING_RULES } from './scheduling.ts';
import { SECURITY_RULES } from './security.ts';
import { VOLUME_RULES } from './volumes.ts';

export const POD_RULES: Rule[] = [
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
];
