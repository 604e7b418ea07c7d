#!/usr/bin/env node
import { compileBundle, runBundle } from './bundle.ts';

/** The bundle's file name, which the build fills in. */
declare const BUNDLE: string;

const path = `${__dirname}/${BUNDLE}`;
void runBundle(compileBundle(path, process.argv.slice(2)), path, require).main();
