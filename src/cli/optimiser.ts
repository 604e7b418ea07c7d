import type * as V8 from 'node:v8';

/** Bytes of bytecode that a function runs before V8 optimises it. Node 20 has a tenth of this. */
const PATIENCE = 700_000;

/**
 * Node 20 optimises so eagerly that a short run spends as long on that as on its work, in threads that crowd out its own.
 * Later versions wait longer, and have other flags. Compiled code that is loaded after this is refused, even Node's own.
 */
export function optimiseLater(require: NodeJS.Require): void {
  if (process.versions.node.startsWith('20.'))
    (require('node:v8') as typeof V8).setFlagsFromString(`--interrupt-budget=${PATIENCE}`);
}
