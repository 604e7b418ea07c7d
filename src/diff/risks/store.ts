/** Where data is kept. It holds no credential, so any of it may be printed. */
export interface Store {
  driver: string;
  members: string[];
  /** A database or bucket, with its leading `/` or `?`. */
  database: string;
}

const CREDENTIAL_PARAMETER = /(?<=^|[?&\s])\w*(?:pass|user|token|secret|key)\w*=[^&\s]*/gi;
/** The parameters that choose the data, and not merely the way to it. */
const LOCATING_PARAMETER = /^(?:bucket|dbname|host|search_path)=/;

export function etcdStore(urls: readonly string[]): Store {
  const members = urls.map((url) => withoutLogin(url.replace(/^https?:\/\//, '')).replace(/\/$/, ''));
  return { driver: 'etcd', members, database: '' };
}

/** Reads kine's `--endpoint`, without which it uses SQLite. */
export function kineStore(endpoint: string): Store {
  const [scheme = '', driver = endpoint ? 'kine' : 'sqlite'] = /^(\w+):\/\//.exec(endpoint) ?? [];
  const [address = '', ...parameters] = withoutLogin(endpoint.slice(scheme.length)).split(/[?&\s]/);
  // MySQL's hosts are in brackets, where a socket's path may stand: unix(/run/mysql.sock)/db.
  const [, hosts = '', path = ''] = /^((?:\([^)]*\)|[^/])*)(.*)$/.exec(address)!;
  const query = parameters.filter((it) => LOCATING_PARAMETER.test(it)).sort();
  return {
    driver: driver === 'postgresql' ? 'postgres' : driver,
    members: hosts.replace(/^tcp\((.*)\)$/, '$1').split(','),
    database: query.length > 0 ? `${path}?${query.join('&')}` : path,
  };
}

/** A password may hold any character, before the host or in a parameter, so neither `@` nor `?` is a sure divider. */
function withoutLogin(address: string): string {
  const rest = address.replace(/^[^?\s]*@/, '');
  // A colon that no port follows starts a password, which then runs to the last `@`.
  const isInLogin = /^[^?:[\s]*:(?!\d+(?:[/?,)]|$))/.test(rest);
  const text = isInLogin ? rest : rest.replace(CREDENTIAL_PARAMETER, '');
  return text.slice(text.lastIndexOf('@') + 1).replace(CREDENTIAL_PARAMETER, '');
}

/** Members are replaced one at a time, so one shared member means the same cluster. */
export function isSameStore(a: Store, b: Store): boolean {
  const members = new Set(a.members.map((member) => member.toLowerCase()));
  const sharesMember = b.members.some((member) => members.has(member.toLowerCase()));
  return a.driver === b.driver && a.database === b.database && (sharesMember || members.size + b.members.length === 0);
}

export function describeStore({ driver, members, database }: Store): string {
  return `${driver}://${members.toSorted().join(',')}${database}`;
}
