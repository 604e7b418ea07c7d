#!/usr/bin/env node
import { compileBundle, launchOf, runBundle, type BundleName } from './bundle.ts';

/** The bundles' file names, which the build fills in. */
declare const BUNDLES: Record<BundleName, string>;

const { bundle, cache } = launchOf(process.argv.slice(2));
const path = `${__dirname}/${BUNDLES[bundle]}`;
void runBundle(compileBundle(path, cache), path, require).main();
