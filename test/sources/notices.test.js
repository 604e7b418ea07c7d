import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { asComments, noticesIn } from '../../src/sources/tool/notices.ts';

test("a tool's log is kept without times, repeats, noise or the rest of a quoted value", () => {
  const stderr = [
    'shim: installing helm',
    'coalesce.go:289: warning: destination for a.b is a table. Ignoring non-table value (first',
    'hunter22)',
    "2026/01/02 03:04:05 Warning: Tag 't' for chart db returned non-bool value",
    "2026/01/02 03:04:06 Warning: Tag 't' for chart db returned non-bool value",
    'manifest_sorter.go:192: info: skipping unknown hook: "a\x07"',
    "# Warning: 'vars' is deprecated.",
    'coalesce.go:1: warning: skipping globals because source global is not a table.',
  ];
  assert.equal(noticesIn(`${asComments(stderr.join('\n'))}---\n`), [
    "Warning: Tag 't' for chart db returned non-bool value",
    'info: skipping unknown hook: "a "',
  ]);
});

test.run();
