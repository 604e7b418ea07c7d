// The client config of admission and conversion webhooks. Upstream: ValidateWebhookURL and ValidateWebhookService.
import { between, exactlyOne, required, unique } from './checks.ts';
import type { Field } from './field.ts';
import { dnsSubdomain, dns1035Label, validName } from './names.ts';
import type { Violations } from './rule.ts';

export function clientConfig(config: Field): Violations {
  const [url, service] = [config.at('url'), config.at('service')];
  return [
    exactlyOne('url', 'service')(config),
    url.text !== '' && webhookUrl(url),
    service.isSet && [
      required('name', 'namespace')(service),
      between(1, 65535)(service.at('port')),
      servicePath(service.at('path')),
    ],
  ];
}

export function reviewVersions(list: Field): Violations {
  return [
    unique()(list),
    list.items.map(validName(dns1035Label)),
    !list.items.some(({ text }) => text === 'v1' || text === 'v1beta1') &&
      list.problem(`${list.name} has no version that the server speaks`, 'add v1'),
  ];
}

/** The URL is never quoted, since it may hold a password. */
function webhookUrl(url: Field): Violations {
  const [, authority, query, fragment] = /^https:\/\/([^/?#]*)[^?#]*(?:\?([^#]*))?(?:#(.*))?$/is.exec(url.text) ?? [];
  if (authority === undefined) return url.problem('url must start with https://');
  if (authority.includes('@')) return url.problem('url cannot hold a user or password');
  if (!/^(\[.*\]|[^\s:{}|\\^`]+)(:\d*)?$/.test(authority)) return url.problem('url has no valid host and port');
  return Boolean(query || fragment) && url.problem('url cannot have a query or fragment', 'end it after the path');
}

function servicePath(path: Field): Violations {
  if (path.text === '' || path.text === '/') return undefined;
  if (!path.text.startsWith('/')) return path.problem('path must start with "/"', `write /${path.text}`);
  const segments = path.text.slice(1).replace(/\/$/, '').split('/');
  const wrong = segments.find((segment) => dnsSubdomain(segment) !== undefined);
  return wrong !== undefined && path.problem(`the segment ${JSON.stringify(wrong)} of path ${dnsSubdomain(wrong)}`);
}
