// npm runs `prepare` for a global install from a folder or a git URL, but without installing what the build needs.
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/tsx')) {
  console.error(`keelson cannot be built, because npm has not installed its dev dependencies. To install it globally
  from a git URL:  npm pack git+URL && npm install --global ./keelson-*.tgz
  from a clone:    npm run setup && npm link`);
  process.exitCode = 1;
}
