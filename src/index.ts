export { InputError } from './manifest/finding.ts';
