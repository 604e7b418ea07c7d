import type { App } from '../../app/app.ts';
import { invalidAt } from '../../app/findings.ts';
import type { Place } from '../../files/repository.ts';
import { findBuiltIn, namesFolder, suggestBuiltIn } from '../../template/built-in.ts';
import type { Sourced } from '../../yaml/sourced.ts';
import { resolveVendored } from './vendored.ts';

/** The folder that a component's `template` names: one in the repository, a vendored copy, or a built-in one. */
export function resolveTemplate(written: Sourced, app: App): Place {
  const name = written.value;
  if (typeof name !== 'string') return resolveVendored(written, 'template', app);
  const folder = namesFolder(name) ? app.placeOf(written) : findBuiltIn(name);
  if (folder) return folder;
  throw invalidAt(written, 'unknown-template', `there is no built-in template ${name}`, suggestBuiltIn(name));
}
