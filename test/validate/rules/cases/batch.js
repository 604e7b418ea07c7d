import { edited, specMaker } from '../../../support/rule-cases.js';

const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'work', image: 'work:1' }] } };
const job = specMaker('batch/v1', 'Job', { template });
const cronJob = specMaker('batch/v1', 'CronJob', { schedule: '@daily', jobTemplate: { spec: { template } } });
const indexed = (edits) => job({ completionMode: 'Indexed', completions: 5, ...edits });
const failing = (rule, edits) => job({ 'podFailurePolicy.rules': [{ action: 'Ignore', ...rule }], ...edits });
const codes = (values, more) => ({ onExitCodes: { operator: 'In', values, ...more } });
const succeeding = (...rules) => indexed({ successPolicy: { rules } });
const labelled = (labels, edits) => job({ 'template.metadata.labels': labels, ...edits });
const selector = { matchLabels: { app: 'work' } };
const huge = { completions: 100_001, backoffLimitPerIndex: 1 };
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

export const cases = {
  'job-count': {
    refused: [
      ...['parallelism', 'completions', 'activeDeadlineSeconds', 'backoffLimit', 'ttlSecondsAfterFinished'].map((key) =>
        job({ [key]: -1 }),
      ),
      indexed({ backoffLimitPerIndex: -1 }),
      indexed({ backoffLimitPerIndex: 1, maxFailedIndexes: -1 }),
      cronJob({ 'jobTemplate.spec.backoffLimit': -1 }),
    ],
    accepted: [job({ parallelism: 0, completions: 0, activeDeadlineSeconds: 0, backoffLimit: 0 })],
  },
  'job-restart-policy': {
    refused: [
      job({ 'template.spec.restartPolicy': undefined }),
      cronJob({ 'jobTemplate.spec.template.spec.restartPolicy': 'Always' }),
      failing(codes([1]), { 'template.spec.restartPolicy': 'OnFailure' }),
    ],
    accepted: [
      job({ 'template.spec.restartPolicy': 'OnFailure' }),
      indexed({ backoffLimitPerIndex: 1, 'template.spec.restartPolicy': 'OnFailure' }),
    ],
  },
  'job-selector': {
    refused: [
      labelled({ app: 'work' }, { selector }),
      labelled({ app: 'other' }, { selector, manualSelector: true }),
      job({ manualSelector: true }),
      labelled({ 'job-name': 'other' }),
      labelled({ 'batch.kubernetes.io/controller-uid': 'abc' }),
      cronJob({ 'jobTemplate.spec.selector': selector }),
      cronJob({ 'jobTemplate.spec.manualSelector': true }),
    ],
    accepted: [
      labelled({ app: 'work', 'job-name': 'other' }, { selector, manualSelector: true }),
      labelled({ 'job-name': 'web' }, { selector: { matchLabels: { 'job-name': 'web' } } }),
      job({ selector: {} }),
      cronJob({ 'jobTemplate.spec.manualSelector': false }),
    ],
  },
  'indexed-job': {
    refused: [
      indexed({ completions: undefined, parallelism: 2 }),
      cronJob({ 'jobTemplate.spec.completionMode': 'Indexed' }),
      indexed({ parallelism: 100_001 }),
      indexed({ maxFailedIndexes: 1 }),
      indexed({ backoffLimitPerIndex: 1, maxFailedIndexes: 6 }),
      indexed(huge),
      indexed({ ...huge, maxFailedIndexes: 10_001 }),
      indexed({ ...huge, maxFailedIndexes: 1, parallelism: 10_001 }),
      job({ backoffLimitPerIndex: 1 }),
      job({ maxFailedIndexes: 1 }),
      ...['a.b', 'a'.repeat(62)].map((name) => edited(indexed(), { 'metadata.name': name })),
    ],
    accepted: [
      indexed({ completions: undefined }),
      indexed({ backoffLimitPerIndex: 0, maxFailedIndexes: 5, parallelism: 100_000 }),
      indexed({ ...huge, maxFailedIndexes: 10_000, parallelism: 10_000 }),
      edited(indexed(), { 'metadata.name': 'a'.repeat(61) }),
    ],
  },
  'pod-failure-policy': {
    refused: [
      failing({ onPodConditions: [null] }),
      ...[[], [0], [2, 1], [1, 1], upTo(256)].map((values) => failing(codes(values))),
      failing({}),
      failing({ ...codes([1]), onPodConditions: [{ type: 'DisruptionTarget' }] }),
      failing(codes([1], { containerName: 'other' })),
      failing({ ...codes([1]), action: 'FailIndex' }),
      failing(codes([1]), { podReplacementPolicy: 'TerminatingOrFailed' }),
      ...[{ type: 'a b' }, { type: 'Ready', status: 'Yes' }].map((pattern) => failing({ onPodConditions: [pattern] })),
      failing({ onPodConditions: upTo(21).map(() => ({ type: 'Ready' })) }),
      job({ 'podFailurePolicy.rules': upTo(21).map((code) => ({ action: 'Count', ...codes([code]) })) }),
    ],
    accepted: [
      failing(codes([0, 1], { operator: 'NotIn', containerName: 'work' })),
      failing(codes(upTo(255))),
      failing({ onPodConditions: [{ type: 'DisruptionTarget' }] }),
      failing({ ...codes([1]), action: 'FailIndex' }, { completionMode: 'Indexed', backoffLimitPerIndex: 1 }),
      job({ podFailurePolicy: { rules: [] } }),
    ],
  },
  'success-policy': {
    refused: [
      job({ 'successPolicy.rules': [{ succeededCount: 1 }] }),
      succeeding(),
      succeeding({}),
      succeeding(...upTo(21).map(() => ({ succeededCount: 1 }))),
      ...[-1, 6].map((succeededCount) => succeeding({ succeededCount })),
      ...['5', '2,1', '1-1', '0-2,2', 'a', '1,', '0-1-2'].map((succeededIndexes) => succeeding({ succeededIndexes })),
      succeeding({ succeededIndexes: '0,2-3', succeededCount: 4 }),
    ],
    accepted: [
      succeeding({ succeededIndexes: '0,2-4', succeededCount: 4 }, { succeededCount: 5 }, { succeededIndexes: '' }),
    ],
  },
  'job-manager': {
    refused: ['kueue', 'Example.com/queue', `example.com/${'a'.repeat(52)}`].map((managedBy) => job({ managedBy })),
    accepted: [job({ managedBy: `example.com/${'a'.repeat(51)}` })],
  },
  'cron-schedule': {
    refused: [
      '* * * *',
      '0 0 * * * *',
      '60 * * * *',
      '0 24 * * *',
      '0 0 0 * *',
      '0 0 * 13 *',
      '0 0 * * 7',
      '0 0 L * *',
      '0 0 * * monday',
      '0 22-2 * * *',
      '*/0 * * * *',
      '*/2/2 * * * *',
      '1-2-3 * * * *',
      '-1 * * * *',
      'H * * * *',
      '@reboot',
      '@every 1d',
      '@daily ',
      'CRON_TZ=UTC 0 0 * * *',
    ].map((schedule) => cronJob({ schedule })),
    accepted: [
      '59 23 31 12 6',
      ' 0  0 ? JAN-dec Sun,sat ',
      '*/90 1/2 1-31/5 * *',
      '1,,2, * * * *',
      '*-5 +1 01 * *',
      '0 0 31 2 *',
      '@midnight',
      '@every 1h30.5m',
    ].map((schedule) => cronJob({ schedule })),
  },
  'time-zone': {
    refused: [
      '',
      'Local',
      'Europe/Pariss',
      'europe/paris',
      'Europe/PARIS',
      'utc',
      'PST',
      '+01:00',
      'UTC+1',
      'America/New York',
      'US/Pacific-New',
      'Canada/East-Saskatchewan',
      'SystemV/EST5',
    ].map((timeZone) => cronJob({ timeZone })),
    accepted: [
      'UTC',
      'Etc/UTC',
      'Etc/GMT+5',
      'Asia/Kolkata',
      'Europe/Kyiv',
      'US/Eastern',
      'CET',
      'EST5EDT',
      'America/Port-au-Prince',
    ].map((timeZone) => cronJob({ timeZone })),
  },
  'cron-count': {
    refused: ['startingDeadlineSeconds', 'successfulJobsHistoryLimit', 'failedJobsHistoryLimit'].map((key) =>
      cronJob({ [key]: -1 }),
    ),
    accepted: [cronJob({ startingDeadlineSeconds: 0, successfulJobsHistoryLimit: 0, failedJobsHistoryLimit: 0 })],
  },
};
