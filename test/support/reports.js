// Made-up results, for the writers of diffs and reviews.

export const field = (path, from, to) => ({ pointer: `/${path}`, path, from, to });

export function change(kind, name, action, rest) {
  return { apiVersion: 'v1', kind, namespace: 'shop', name, action, risks: [], reason: null, fields: [], ...rest };
}

export const update = (kind, name, ...fields) => change(kind, name, 'update', { fields });

export function app(name, changes, rest) {
  return { name, path: `apps/${name}`, environment: null, changes, findings: [], error: null, ...rest };
}

export function rollout(name, from = '2.3.0', to = '2.4.0') {
  const image = field(`spec.template.spec.containers[name=${name}].image`, `${name}:${from}`, `${name}:${to}`);
  return change('Deployment', name, 'update', { risks: ['restart', 'upgrade'], fields: [image] });
}

export const rejection = change('StatefulSet', 'db', 'rejected', {
  reason: 'spec.serviceName is immutable',
  hint: 'restore it, or run `kubectl delete statefulset db --cascade=orphan` first',
  fields: [field('spec.serviceName', 'db', 'db-headless')],
});

export const downgrade = change('StatefulSet', 'controller', 'update', {
  risks: ['restart', 'downgrade'],
  fields: [field('metadata.labels[app.kubernetes.io/version]', '3.6', '3.5')],
  riskDetails: [
    {
      risk: 'downgrade',
      message: 'its version falls from 3.6 to 3.5',
      allow: { risk: 'downgrade', object: 'StatefulSet/controller', to: '3.5' },
      blocks: true,
    },
  ],
});

/** One of everything, and `others` apps that share one change. */
export function review(others = 3) {
  const nginx = (timeout) => `server {\n  listen 80;\n  root /srv;\n  gzip on;\n  proxy_read_timeout ${timeout};\n}\n`;
  const warning = {
    severity: 'warning',
    rule: 'service-selects-nothing',
    file: 'apps/cart/service.yaml',
    line: 9,
    column: 5,
    object: 'Service shop/cart',
    message: 'its selector matches no pod',
  };
  return {
    apps: [
      app('storage', [rejection, downgrade], { environment: 'east' }),
      app(
        'cart',
        [
          update('ConfigMap', 'nginx', field('data[nginx.conf]', nginx('30s'), nginx('90s'))),
          update('Secret', 'cart-db', { pointer: '/data/password', path: 'data.password', hidden: true }),
          change('Service', 'old-cart', 'delete'),
          change('Service', 'cart', 'unchanged'),
        ],
        { findings: [warning] },
      ),
      app('search', [change('Service', 'search', 'create')], { status: 'added' }),
      app('billing', [], { error: 'values.yaml:3:1: replicas must be a number' }),
      ...Array.from({ length: others }, (_, index) => app(`web-${index}`, [rollout(`web-${index}`)])),
    ],
    skipped: [{ object: 'Certificate shop/web', reason: 'no schema for cert-manager.io/v1' }],
  };
}

/** Text that means something to a terminal, to Markdown or to HTML. */
export const AWKWARD = [
  '`',
  '```',
  '\n```\n# heading\n',
  '~~~',
  '</script><script>document.title="ran"</script>',
  '</details><img src=x>',
  '<!--',
  '@octocat',
  '#12',
  '[link](x)',
  'www.example.com',
  'a|b',
  '\\|',
  '\\',
  '**bold**',
  '&amp;',
  '" data-x="',
  '\u001b[2J',
  '\r',
  '\u202e',
  '😀',
  ' ',
];

/** An app with this text in every place that takes text from a manifest. */
export function reportSaying(text) {
  const riskDetails = [{ risk: 'data-loss', message: text, blocks: true, allow: { risk: 'data-loss', object: text } }];
  const finding = { rule: 'rule', file: text, line: 1, column: 1, object: text, message: text, hint: text };
  const changes = [
    change(text, text, 'rejected', { reason: text, hint: text, notes: [text] }),
    change(text, text, 'delete', { risks: ['data-loss'], riskDetails }),
    change(text, text, 'create', {
      risks: ['privilege'],
      riskDetails: [{ risk: 'privilege', message: text, blocks: false }],
      content: { apiVersion: 'v1', metadata: {}, [text]: text, image: 'www.example.com/@octocat' },
    }),
    update(text, text, field(text, `${text}\nold`, `${text}\n${text}`), field(text, undefined, { [text]: text })),
  ];
  const findings = ['error', 'warning'].map((severity) => ({ ...finding, severity }));
  return {
    apps: [app(text, changes, { instance: text, environment: text, findings }), app(text, [], { error: text })],
    skipped: [{ object: text, reason: text }],
    unreviewed: [{ file: text, reason: text }],
    assumptions: [text],
    repositoryFile: update('File', text, field(text, 'old', text)),
  };
}
