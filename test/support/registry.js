import { execFile } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { freePorts, startDaemons } from '../../scripts/lib/daemons.ts';
import { until } from '../../scripts/lib/object-client.ts';
import { binary } from './binaries.js';
import { scratch, writeFiles } from './scratch.js';

/** The variables under which keelson finds git, oras and helm, and none of the user's logins. */
export function fetchVariables(HOME = scratch()) {
  return { HOME, PATH: ['oras', 'helm', 'git'].map((name) => dirname(binary(name))).join(delimiter) };
}

/** The real oras. It does not block, so that a server in this process can answer meanwhile. */
export async function oras(args, { cwd, env = fetchVariables() } = {}) {
  return (await promisify(execFile)(binary('oras'), [...args, '--plain-http'], { cwd, env })).stdout.trim();
}

/** Distribution's registry on loopback. With `needsLogin` it makes up a password for the user `docker`, and logs it. */
export async function registry({ needsLogin } = {}) {
  const host = `127.0.0.1:${(await freePorts(1))[0]}`;
  const data = scratch();
  const auth = needsLogin && { auth: { htpasswd: { realm: 'test', path: join(data, 'htpasswd') } } };
  const storage = { filesystem: { rootdirectory: data } };
  writeFiles(data, { 'config.yml': { version: 0.1, storage, http: { addr: host }, ...auth } });
  let daemons;
  const start = () => {
    daemons = startDaemons(scratch(), [[binary('docker-registry'), 'serve', join(data, 'config.yml')]], {});
    return until('the registry listens', () => {
      if (daemons.haveExited()) throw new Error(daemons.logs());
      return fetch(`http://${host}/v2/`).then(Boolean, () => false);
    });
  };
  await start();
  return {
    host,
    password: /password="?([\w=-]+)/.exec(daemons.logs())?.[1],
    start,
    stop: () => daemons.stop(),
    /** Pushes these paths among the files, as the manual does. Gives the digest. */
    async push(name, files, paths = ['.'], env) {
      const said = await oras(['push', `${host}/${name}`, ...paths], { cwd: scratch(files), env });
      return /^Digest: (\S+)/m.exec(said)[1];
    },
  };
}
