// Which proxy to use, by the rules of Go's HTTP client and therefore of kubectl.
import { BlockList, isIP } from 'node:net';
import type { Variables } from '../files/variables.ts';
import { NoAnswerError } from '../util/errors.ts';
import { hostOf, type Target } from './target.ts';

export function proxyFor({ server, cluster }: Pick<Target, 'server' | 'cluster'>, env: Variables): URL | undefined {
  if (cluster['proxy-url']) return parseProxy(cluster['proxy-url'], "the kubeconfig's proxy-url");
  const variable = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const name = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  if (!variable(name)) return undefined;
  const exemptions = ['127.0.0.0/8', '::1', ...variable('NO_PROXY').toLowerCase().split(',')];
  const isExempt = server.hostname === 'localhost' || exemptions.some((entry) => covers(entry.trim(), server));
  return isExempt ? undefined : parseProxy(variable(name), name);
}

function parseProxy(text: string, source: string): URL {
  const url = text.includes('://') ? text : `http://${text}`;
  if (/^(https?|socks5h?):/.test(url) && URL.canParse(url)) return new URL(url);
  throw new NoAnswerError(`${source} is not a proxy's URL`, 'write it as http://, https:// or socks5://HOST:PORT');
}

/** Whether an entry of NO_PROXY applies: `*`, a range, or an address or a domain with an optional port. */
function covers(entry: string, server: URL): boolean {
  if (entry === '*') return true;
  const host = hostOf(server);
  const [, address, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (address !== undefined) return isInRange(host, address, Number(bits));

  const [, name = entry, port] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (port !== undefined && port !== (server.port || (server.protocol === 'https:' ? '443' : '80'))) return false;
  if (isIP(name) || isIP(host)) return isInRange(host, name);
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function isInRange(host: string, address: string, bits?: number): boolean {
  if (!isIP(host) || isIP(host) !== isIP(address)) return false;
  const [family, width] = isIP(host) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (bits !== undefined && bits > width) return false;
  const range = new BlockList();
  range.addSubnet(address, bits ?? width, family);
  return range.check(host, family);
}
