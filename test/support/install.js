// Installing keelson as a stranger would, without leaving loopback.
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { ROOT } from './cli.js';
import { GIT_ENV, repository } from './git.js';
import { scratch } from './scratch.js';

/** A new git repository that holds the project as it is on disk, less what git ignores. */
export function projectRepository() {
  const listed = execFileSync('git', ['ls-files', '--cached', '--others', '--exclude-standard', '-z'], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  const repo = repository();
  for (const file of listed.split('\0'))
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repo.path, file));
  repo.commit();
  return repo;
}

/** The variables that point npm at a loopback registry of the locked packages, served from the cache that `npm ci` filled. */
export async function lockedRegistry() {
  const { packages } = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'));
  const cache = execFileSync('npm', ['config', 'get', 'cache'], { encoding: 'utf8' }).trim();

  function tarball(hex) {
    const path = join(cache, '_cacache/content-v2/sha512', hex.slice(0, 2), hex.slice(2, 4), hex.slice(4));
    return existsSync(path) ? readFileSync(path) : undefined;
  }

  function packument(name) {
    const locked = Object.entries(packages).filter(([path]) => path.endsWith(`node_modules/${name}`));
    const versions = locked.map(([, { integrity, ...manifest }]) => {
      const hex = Buffer.from(integrity.replace('sha512-', ''), 'base64').toString('hex');
      return [manifest.version, { ...manifest, name, dist: { integrity, tarball: `${url}/-/${hex}` } }];
    });
    return versions.length > 0 ? JSON.stringify({ name, versions: Object.fromEntries(versions) }) : undefined;
  }

  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url.slice(1));
    const body = path.startsWith('-/') ? tarball(path.slice(2)) : packument(path);
    response.writeHead(body ? 200 : 404).end(body ?? JSON.stringify({ error: "not in npm's cache: run npm ci" }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  server.unref();
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    ...Object.fromEntries(Object.entries(GIT_ENV).filter(([name]) => !/^npm_|proxy$/i.test(name))),
    npm_config_registry: url,
    npm_config_cache: scratch(),
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_update_notifier: 'false',
  };
}

/** Runs a program without blocking this process, which serves the registry. */
export function run(program, args, options) {
  return new Promise((resolve) => {
    execFile(program, args, options, (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }));
  });
}
