#!/usr/bin/env node
import { compileBundle, launchOf, runBundle, type BundleName } from './bundle.ts';
import { optimiseLater } from './optimiser.ts';

/** The bundles' file names, which the build fills in. */
declare const BUNDLES: Record<BundleName, string>;

const { bundle, cache } = launchOf(process.argv.slice(2));
const path = `${__dirname}/${BUNDLES[bundle]}`;
const program = runBundle(compileBundle(path, cache), path, require);
// The offline commands never wait. The others have loaded Node's network modules by the time that they first do.
if (bundle === 'offline') optimiseLater(require);
else setImmediate(optimiseLater, require);
void program.main();
