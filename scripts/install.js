// Installs what the build needs. Plain JavaScript: nothing is installed yet.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const STAMP = 'node_modules/.installed-lock';
const wanted = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');

// By the time of `prepare`, npm has installed the build's tools itself, unless the install is a global one.
const isInstalled =
  process.env.npm_lifecycle_event === 'prepare'
    ? existsSync('node_modules/tsx')
    : existsSync(STAMP) && readFileSync(STAMP, 'utf8') === wanted;

if (!isInstalled) {
  if (process.env._PACOTE_NO_PREPARE_) undoLinkToClone();
  // The npm that runs this script passes its own --global and --prefix down.
  execSync('npm ci --global=false --prefix=. --include=dev --ignore-scripts --no-audit --no-fund', {
    stdio: 'inherit',
  });
  writeFileSync(STAMP, wanted);
}

/**
 * To prepare a git URL, npm runs `npm install` in a temporary clone, with _PACOTE_NO_PREPARE_ set. If that inherits --global,
 * it replaces keelson's folder with a link to the clone, which is then deleted. Dependencies that npm was unpacking
 * there would be lost too, which is why the package bundles all of its own.
 */
function undoLinkToClone() {
  const folder = join(execSync('npm root --global', { encoding: 'utf8' }).trim(), 'keelson');
  if (!existsSync(folder) || realpathSync(folder) !== realpathSync('.')) return;
  unlinkSync(folder);
  mkdirSync(folder);
}
