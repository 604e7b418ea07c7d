#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { loadBundle } from './bundle.ts';

/** The bundle's file name, which the build fills in. */
declare const BUNDLE: string;

const { main } = loadBundle(`${__dirname}/${BUNDLE}`, require).exports;
// Node 20 optimises functions so early that a short run spends a third of its CPU time on it. Later versions wait longer.
// This comes after the bundle is loaded, because V8 ignores a code cache that was made with other flags.
if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=700000');
void main();
