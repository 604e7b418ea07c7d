import { celFunc, celList, celMap, CelScalar, type CelFunc, type CelValue } from '@bufbuild/cel';
import { isRequestUri } from '../schema/formats.ts';
import { contentOf, methods, opaque, required } from './opaque.ts';

const { BOOL, DYN, STRING } = CelScalar;

const PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?/i;
const BAD_ESCAPE = /%(?![\da-f]{2})/i;

type Url = Record<'scheme' | 'host' | 'hostname' | 'port' | 'path' | 'query', string>;

/** As Go's `url.Parse`, which keeps case, dots and default ports where the `URL` class does not. */
function toUrl(value: CelValue): Url {
  const text = contentOf('url', value) as string;
  const [, scheme = '', authority = '', path = '', query = ''] = PARTS.exec(text)!;
  const host = unescaped(authority.slice(authority.lastIndexOf('@') + 1)).toString();
  const [, hostname = '', port = ''] = /^\[?(.*?)\]?(?::(\d*))?$/s.exec(host)!;
  // What follows the scheme in `mailto:a` is no path, and `///a` has no host.
  const ownPath = scheme && !path.startsWith('/') ? '' : text.startsWith('///') ? `//${path}` : path;
  return { scheme: scheme.toLowerCase(), host, hostname, port, path: ownPath, query };
}

function unescaped(text: string): Buffer {
  const parts = text.split(/%([\da-f]{2})/i);
  return Buffer.concat(parts.map((part, index) => Buffer.from(part, index % 2 ? 'hex' : 'utf8')));
}

/** The path as written if that is escaped well enough, or else escaped anew. */
function escapedPath({ path }: Url): string {
  if (/^[-\w.~!$&'()*+,;=:@[\]%/]*$/.test(path)) return path;
  const escape = (byte: string): string => `%${Buffer.from(byte, 'latin1').toString('hex').toUpperCase()}`;
  return unescaped(path)
    .toString('latin1')
    .replace(/[^-\w.~$&+,/:;=@]/g, escape);
}

/** As Go's `URL.Query`, which drops a malformed pair. */
function queryOf({ query }: Url): CelValue {
  const pairs = query.split('&').filter((pair) => !pair.includes(';') && !BAD_ESCAPE.test(pair));
  const values = new Map<string, string[]>();
  for (const [name, value] of new URLSearchParams(`&${pairs.join('&')}`))
    (values.get(name) ?? values.set(name, []).get(name)!).push(value);
  return celMap(new Map(Array.from(values, ([name, list]) => [name, celList(list)])));
}

/** Upstream: URLs in apiserver's cel/library. */
export const URLS: CelFunc[] = [
  celFunc('isURL', [STRING], BOOL, isRequestUri),
  celFunc('url', [STRING], DYN, (text) => {
    const isUrl = isRequestUri(text) && !BAD_ESCAPE.test(/#.*/.exec(text)?.[0] ?? '');
    return opaque('url', required(isUrl ? text : undefined, 'a URL'));
  }),
  ...methods(toUrl, {
    getScheme: (url) => url.scheme,
    getHost: (url) => url.host,
    getHostname: (url) => url.hostname,
    getPort: (url) => url.port,
    getEscapedPath: escapedPath,
    getQuery: queryOf,
  }),
];
