// Every rule id. Users write them in their files, so an id is never renamed.
import { didYouMean } from '../util/suggest.ts';

/** The rules that can be lowered or skipped, by family, each with what must hold. docs/rules.md is generated from it. */
export const RULE_FAMILIES = {
  Input: {
    'duplicate-key': 'A map in a plain manifest has each key once; kubectl takes the last.',
    'unknown-tag': "A value has no tag but YAML's own, such as `!!str`; kubectl drops any other.",
    'duplicate-object': 'An app or a file defines each object once.',
    'unstable-render': 'A Helm chart renders the same each time.',
    'helm-lookup': 'A Helm chart does not call lookup, which finds nothing under Argo CD.',
    'sops-encrypted': 'No value is still encrypted with SOPS.',
    'assumed-namespace': 'An app states its namespace if a Helm chart puts objects in it.',
    'keelson-annotation': "keelson's own annotations are spelt and set as it reads them.",
    'argocd-directive': "Argo CD's annotations, hooks, waves and sync options are spelt as it reads them.",
  },
  Schema: {
    'unknown-kind': 'A kind in a built-in API group exists.',
    'removed-api': 'The Kubernetes version still serves the API.',
    'deprecated-api': 'The API is not deprecated.',
    'too-new': 'The Kubernetes version already has the API or field.',
    'removed-field': 'The Kubernetes version still has the field.',
    'unknown-field': 'The schema has the field.',
    'wrong-type': 'A value has the type that the schema gives it.',
    required: 'A required field is set.',
    enum: 'A value is one of those that the schema allows.',
    quantity: 'A quantity is a number with a unit that Kubernetes knows.',
    base64: 'Binary data is base64.',
    timestamp: 'A time is in RFC 3339 form.',
    range: "A number is within the schema's bounds.",
    length: "A string, list or map is within the schema's bounds.",
    pattern: "A string matches the schema's pattern.",
    format: "A string has the schema's format.",
    'one-of': "A value matches exactly one of the schema's alternatives.",
    contains: 'A list has the item that its schema requires.',
    'not-allowed': 'A value is not in a form that the schema excludes.',
    'duplicate-item': 'The items of a set, and the keys of a keyed list, differ.',
    cel: "A custom resource meets its CRD's CEL rules.",
    'invalid-schema': "A custom resource's CRD can be used.",
  },
  'Beyond the schema': {
    'object-name': 'An object has a name, in the form that its kind asks for.',
    'job-name-length': 'The name of a Job or CronJob fits in the labels and names that are made from it.',
    'namespace-name': "An object's namespace is a DNS label.",
    label: "A label's key is a qualified name, and its value is a short word.",
    'pod-security-label': "A Namespace's pod-security labels name a known mode, level and version.",
    'annotation-key': "An annotation's key is a qualified name.",
    'annotations-size': "An object's annotations hold at most 256 KiB.",
    finalizer: 'Finalizers are qualified names that do not contradict each other.',
    'owner-reference': 'An owner is named in full, and at most one is the controller.',
    'label-selector': 'A label selector has valid keys and values, and values that suit each operator.',
    'node-selector': 'A node selector has terms, with valid keys and values that suit each operator.',
    'pod-annotation': "A pod's AppArmor, seccomp and deletion cost annotations have values that the server can read.",
    'pod-containers': 'A pod has at least one container, and starts with no ephemeral ones.',
    'container-name': "A container's name is a DNS label that no other container of the pod has.",
    'container-image': 'A container names an image, with no white space around it.',
    'init-container': 'Only a sidecar has a restartPolicy of its own, and no other init container has probes or hooks.',
    'resize-policy': 'A resize policy covers cpu or memory once each, and restarts only what may restart.',
    'pod-hostname': "A pod's hostname and subdomain are DNS labels.",
    'host-alias': 'A host alias gives DNS names to an IP address.',
    'dns-config': "A pod's DNS settings make a resolv.conf that a resolver can read.",
    'env-name': 'An environment variable has a name that the cluster can set.',
    'env-source': 'An environment variable takes its value from one place.',
    'env-reference': 'A reference to a ConfigMap or Secret has a valid name and key.',
    'field-ref': 'A fieldRef names a field that the downward API offers in that place.',
    'resource-field-ref': "A resourceFieldRef names a container's request or limit, and a unit that suits it.",
    'mount-without-volume': 'Each mount and device names a volume of the pod.',
    'mount-path': 'A container mounts one thing at each path, and a subPath stays inside its volume.',
    'mount-options': "A mount's propagation and recursion suit it and its container.",
    'volume-device': 'A block device comes from a claim, which its container attaches once and does not mount.',
    'container-port': "A container's ports are between 1 and 65535.",
    'container-port-name': "A port's name is a short service name that its container uses once.",
    'host-port': "A host port is taken once, and on the host's network it is the container's port.",
    handler: 'A probe or lifecycle hook has exactly one action, and that is complete.',
    'handler-port': "A probe's or hook's port is a number between 1 and 65535, or a port's name.",
    'probe-timing': "A probe's times and thresholds are not negative, and suit its purpose.",
    'sleep-hook': "A hook's sleep fits in the pod's grace period.",
    'resource-name': "A container's resource is a standard one, or has a domain.",
    'resource-amount': 'An amount is not negative, and devices and huge pages come whole.',
    'request-over-limit': 'A request is at most its limit, and equals it for what cannot be overcommitted.',
    'huge-pages': 'A container that asks for huge pages asks for cpu or memory too.',
    'pod-resources': "A pod's own resources are cpu, memory or huge pages, and cover those of its containers.",
    'resource-claim': "A pod's resource claims have one source each, and its containers use only those.",
    toleration: "A toleration's key, operator, value and effect fit together.",
    affinity: 'An affinity term has a weight from 1 to 100, and valid keys and namespaces.',
    'topology-spread': 'A spread constraint has positive numbers, and is the only one for its key and action.',
    'pod-gate': 'Readiness and scheduling gates have qualified names, and a gated pod has no node yet.',
    'pod-reference':
      'A pod names its service account, node and classes by DNS subdomains, and leaves priority to its class.',
    'pod-deadline': "A pod's deadline is a positive number of seconds.",
    'user-id': 'A user or group ID is between 0 and 2147483647.',
    'privilege-escalation': 'A container that may not gain privileges is not given them all.',
    'security-profile': 'A seccomp or AppArmor profile names a file if, and only if, its type is Localhost.',
    sysctl: 'A sysctl has a valid name, is set once, and does not reach into the host.',
    'host-namespaces': 'A pod does not both share a namespace with the host and have its own.',
    'pod-os': 'A pod that states its operating system sets nothing that belongs to the other.',
    'windows-options': "Windows options are well formed, and host processes run together on the host's network.",
    'volume-name': "A volume's name is a DNS label that the pod uses once.",
    'volume-source': 'A volume has one source, and that says where its data is.',
    'volume-file': 'A file in a volume has a path inside it, and a mode of at most 0777.',
    'projected-volume': 'Each source of a projected volume is one named thing, and no two write the same file.',
    'ephemeral-volume': 'An ephemeral volume has a claim template, whose metadata is only labels and annotations.',
    'volume-driver': "A pod's volume gives its storage driver what that needs.",
    'workload-count': "A workload's replicas, history, ordinals and waiting times are not negative.",
    'workload-selector': 'A workload has a selector that names at least one label, and a template.',
    'selector-mismatch': "A workload's selector matches the labels of its pod template.",
    'workload-restart-policy': 'The pods of a long-running workload always restart, and have no deadline.',
    'update-strategy': 'Only a rolling update has rollingUpdate settings.',
    'rolling-update': 'maxSurge and maxUnavailable are counts or percentages that let an update proceed.',
    'progress-deadline': "A Deployment's progress deadline is longer than its minReadySeconds.",
    'claim-retention': "A StatefulSet's claims are either retained or deleted.",
    'governing-service': "A StatefulSet's serviceName is a DNS label.",
    'job-count': "A Job's counts, limits and deadlines are not negative.",
    'job-restart-policy': "A Job's pods restart Never or OnFailure, and only Never with a podFailurePolicy.",
    'job-selector': "A Job's selector is left to the server, or is manual and matches the template.",
    'indexed-job': 'An Indexed Job has completions and a name fit for hostnames, and no other Job has limits by index.',
    'pod-failure-policy':
      "Each rule of a podFailurePolicy matches either the exit codes of the Job's containers or pod conditions.",
    'success-policy': 'A successPolicy belongs to an Indexed Job, and names indexes and counts that it can reach.',
    'job-manager': "A Job's managedBy is a path below a domain.",
    'cron-schedule': "A CronJob's schedule has five valid fields, or is a shorthand such as @daily.",
    'time-zone': "A CronJob's timeZone is a name in the IANA database.",
    'cron-count': "A CronJob's deadline and history limits are not negative.",
    'autoscaler-replicas': "An autoscaler's maxReplicas is at least 1, and at least its minReplicas.",
    'scale-to-zero':
      "An autoscaler's minReplicas is at least 1, as a server without the HPAScaleToZero feature demands.",
    'autoscaler-reference': 'An autoscaler refers to an object by its API version, kind and name.',
    'metric-source': 'A metric has a known type, and describes that source alone.',
    'metric-target': "A metric's target is above zero, and of a sort that its source has.",
    'scaling-behavior': "An autoscaler's windows, periods and policies are within the server's bounds.",
    'disruption-budget': 'A disruption budget has minAvailable or maxUnavailable, as a count or a percentage.',
    'service-port': 'A Service has ports, with valid numbers and targets, and none twice.',
    'service-port-name': "A Service's ports have distinct DNS labels for names; a single port may have none.",
    'health-check-port': "A Service's healthCheckNodePort is none of its other node ports.",
    'node-port-range': 'A node port lies in the range that a server has by default.',
    'service-type': 'A Service has only the fields that its type uses.',
    'service-selector': "A Service's selector is a map of valid labels.",
    'external-name': 'An ExternalName Service names a host.',
    'service-address': "A Service's addresses and ranges are valid, and agree with its IP families.",
    'service-traffic':
      "A Service's affinity, traffic distribution and load-balancer settings are ones that the server knows.",
    'endpoint-address': 'Endpoints have addresses that other machines can reach, and valid host, node and zone names.',
    'endpoint-port': 'The ports of endpoints have valid numbers, and names that tell them apart.',
    'ingress-backend': 'An Ingress routes somewhere, and each backend is one port of a Service, or a resource.',
    'ingress-host': "An Ingress's hosts are DNS names, with a wildcard only in front.",
    'ingress-path': 'An HTTP rule has paths, which are absolute and clean.',
    'ingress-secret': "An Ingress's secretName could name a Secret in its own namespace.",
    'ingress-class': 'An Ingress names one valid class, and a class names its controller and parameters in full.',
    'network-policy-port': "A network policy's port is a number, a name or a rising range of numbers.",
    'network-policy-peer':
      "A network policy's peer is either selectors or a CIDR range, whose exceptions lie inside it.",
    'network-policy-types': 'A network policy has at most two policyTypes, each Ingress or Egress.',
    'data-key': 'The keys of a ConfigMap or Secret could name files, and none appears twice.',
    'data-size': 'The values of a ConfigMap or Secret total at most 1 MiB.',
    'secret-type': 'A Secret holds what its type calls for.',
    'quota-resource':
      'A quota limits known resources, to amounts that are not negative, and whole where they count things.',
    'quota-scope': "A quota's scopes do not exclude each other, and apply to its resources.",
    'limit-range-type': 'A LimitRange has one limit of each known type, with the fields and resources of that type.',
    'limit-range-order':
      'In a LimitRange min, defaultRequest, default and max rise in that order, and leave room for the ratio.',
    webhook: 'A webhook has a full and unique name, no side effects, a short timeout and a known review version.',
    'webhook-client': 'A webhook is reached by either a plain https URL or a Service.',
    'admission-match': 'The rules and conditions that select requests are complete and do not overlap.',
    'admission-policy': 'An admission policy says what it matches, and validates or annotates it.',
    'admission-binding': 'A binding names its policy, its actions and at most one source of parameters.',
    'crd-names': 'A CRD is named PLURAL.GROUP, and its group, scope and names are valid.',
    'crd-protected-group': "A CRD in one of Kubernetes' own groups states its approval.",
    'crd-versions': 'The versions of a CRD have distinct names and a schema each, and one of them is stored.',
    'crd-conversion': 'A CRD has a conversion webhook exactly when its strategy is Webhook.',
    'crd-field-path': 'Printer columns, selectable fields and the scale subresource point at suitable fields.',
    'crd-schema': "A CRD's schema is structural, and uses only the keywords that Kubernetes supports.",
    'crd-list-type': "The list and map types of a CRD's schema suit their fields.",
    'crd-value':
      "The patterns of a CRD's schema are RE2, its keywords have the right types, and its defaults satisfy it.",
    'cel-expression':
      "A CEL expression can be parsed, and reads only variables that exist. In a CRD it fits the schema's fields and types, and the cost limit.",
    'apiservice-name': 'An APIService is named VERSION.GROUP, after a valid version and group.',
    'apiservice-priority': 'The priorities of an APIService are in range.',
    'apiservice-backend': 'An APIService names its Service in full, and has one way to trust it.',
    lease: 'A Lease lasts for some time, and counts its transitions from zero.',
    'flow-schema': 'A FlowSchema has a precedence in range, and complete subjects and rules.',
    'priority-level': 'A priority level has the settings of its type, each in range.',
    'runtime-class': 'A RuntimeClass has a valid handler, overhead and node selector.',
    'role-rule': 'A rule of a role has verbs, and covers either resources of API groups or, in a ClusterRole, URLs.',
    'role-ref': 'A binding refers to a role that it can grant.',
    'binding-subject':
      'A subject is a ServiceAccount, User or Group, with the API group and namespace that its kind needs.',
    'route-host': 'The host of a Route is a lower-case DNS name, and a wildcard Route has one.',
    'route-path': 'The path of a Route starts with "/", and is not used with passthrough.',
    'route-backend': 'A Route leads to one to four named Services, with weights of up to 256.',
    'route-tls': 'The TLS settings of a Route suit its termination.',
    'route-headers': 'A Route sets or deletes each header once, and none that the router owns.',
    'route-timeout': "A Route's timeouts are in a form that the router reads.",
    'route-pem': "A Route's certificates and key are PEM, and belong together.",
    'priority-class': "A PriorityClass keeps out of the system's names and values.",
    'access-modes': 'A claim or volume has an access mode, and ReadWriteOncePod stands alone.',
    'storage-size': 'A claim requests, and a volume offers, more than no storage.',
    'storage-class-name': 'A claim or volume names its classes by valid names.',
    'claim-data-source': 'A claim is filled from another claim or from a kind of a named API group.',
    'persistent-volume-source': 'A PersistentVolume has one complete source that suits its other settings.',
    'storage-class': 'A storage class has a valid provisioner, reclaim policy, parameters and topologies.',
    'csi-driver': 'A CSIDriver has known policies and modes, and asks for one token for each audience.',
  },
  Admission: {
    'pod-security': "A pod meets its namespace's Pod Security level.",
    'limit-range': "A pod or a claim is within its namespace's LimitRanges, once it has their defaults.",
    'resource-quota': "An object fits in its namespace's ResourceQuotas, and a pod states the amounts that they count.",
    'validating-policy': 'An object passes each ValidatingAdmissionPolicy that is bound to it.',
    'pods-refused': 'Admission accepts the pods and claims that a workload will create.',
  },
  'Across objects': {
    'service-selects-nothing': "A Service's selector matches a pod of the app.",
    'missing-port': 'A port that a Service, an Ingress or a probe names exists.',
    'missing-key': 'A key that a pod takes from a rendered ConfigMap or Secret exists.',
  },
  'Accepted, but it will not run': {
    'stale-config': 'A change to a ConfigMap or Secret restarts the pods that read it only when they start.',
    'replicas-autoscaled': 'A workload that an autoscaler scales leaves `replicas` to it.',
    'budget-blocks-drain': 'A disruption budget lets one of its pods be evicted.',
    'rollout-needs-claim': 'A rolling update does not wait for a claim that only the old pod can use.',
    'statefulset-name-length': "A StatefulSet's name fits in its pods' revision label.",
    'node-port-taken': 'Only one Service asks for a node port.',
  },
  'What Argo CD refuses': {
    'application-spec': 'An Application has a whole source and one cluster, and an ApplicationSet sound generators.',
    project: "An Application's AppProject permits its sources, its destination and its objects.",
    'missing-project': "An Application's AppProject exists.",
    'missing-namespace': 'An object has a namespace, and the repository shows that a new one exists.',
    'missing-kind': 'The repository shows that the cluster serves a kind that is new to it.',
    'missing-object': 'The repository shows that the object which a new partial one amends exists.',
    'shared-object': 'Only one app renders an object.',
    'empty-app': 'An app that renders nothing says that this is meant.',
    'crd-first': "An object that is compared by server-side apply has only fields of the cluster's CRD.",
    'lost-change': 'A change to an Application reaches the cluster.',
  },
  'In a diff': {
    'unused-allow': "Each entry of an app's `allow` permits a risk that the sync has.",
    'ignored-list-item': 'keelson/ignore names no part of a list that Argo CD can only keep whole.',
    'stays-out-of-sync': 'The app is in sync once the sync has succeeded.',
    'next-sync-fails': 'The server will accept an edit that Argo CD does not see, once something else starts a sync.',
    'application-mismatch':
      'The Application names keelson as its plugin, ignores what the ownership annotations leave to others, and watches what the app reads.',
    'sync-waits':
      'The sync can finish by itself: no hook or wave needs what comes later, and no prune awaits anything.',
  },
};

/** Rules about reading and rendering the input. `rules` and `keelson/skip-rules` do not take them. */
type FixedRuleId =
  // Files
  | 'encoding'
  | 'yaml-syntax'
  | 'merge-key'
  | 'not-a-manifest'
  | 'path'
  | 'format-version'
  // App files
  | 'component'
  | 'extends'
  | 'patch'
  | 'reference'
  | 'set'
  | 'kube-version'
  | 'unknown-fact'
  | 'unknown-rule'
  | 'partial-sync-option'
  // Templates
  | 'unknown-template'
  | 'vendored-copy'
  | 'template-file'
  | 'template-syntax'
  | 'template-fail'
  | 'template-limit'
  | 'unknown-name'
  | 'unknown-helper'
  | 'unknown-partial'
  | 'helper-arguments'
  | 'invalid-value'
  | 'not-text'
  | 'number-as-text'
  | 'test-file'
  // Helm and Kustomize
  | 'helm'
  | 'jsonnet'
  | 'kustomize'
  | 'kustomize-plugin'
  | 'remote-source'
  // Locks
  | 'not-locked'
  | 'live-missing'
  | 'live-secret'
  | 'certificate-expiry'
  // Argo CD
  | 'destination';

type Families = typeof RULE_FAMILIES;

export type RuleId = { [Family in keyof Families]: keyof Families[Family] }[keyof Families] | FixedRuleId;

/** What must hold, by the id of each rule that can be lowered or skipped. */
export const RULE_SUMMARIES: ReadonlyMap<string, string> = new Map(
  Object.values(RULE_FAMILIES).flatMap(Object.entries<string>),
);

/** The problem with an id that cannot be lowered or skipped. */
export function unknownRule(
  id: string,
): { rule: RuleId; severity: 'warning'; message: string; hint: string } | undefined {
  if (RULE_SUMMARIES.has(id)) return undefined;
  const hint = didYouMean(id, RULE_SUMMARIES.keys()) ?? 'each finding shows its rule in brackets';
  return { rule: 'unknown-rule', severity: 'warning', message: `there is no validation rule ${id}`, hint };
}
