import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { GO_TEMPLATE, labelsOf } from '../../src/secrets/labels.ts';

for (const [template, expected] of [
  ['conn: {{ printf "host=%s port=%d auth=%s" .Values.host (int .Values.port) .Values.seed }}', ['conn', 'auth']],
  ['arg: {{ .Values.seed | printf "--auth=%s" }}', ['arg', 'auth']],
  ['arg: {{ printf "%s=%s" "--auth" .Values.seed }}', ['arg', 'auth']],
  ['arg: {{text "--user=" values.user " --auth=" values.seed}}', ['arg', 'auth']],
  ['env: [{{dict name="AUTH" value=values.seed}}]', ['env', 'AUTH']],
  ['- {value: {{values.seed}}, name: AUTH}', ['AUTH']],
  ['key: {{ required "give a value" .Values.seed }}', ['key']],
  ['- name: OTHER\n  value: a\n- value: {{ .Values.seed }}\n  name: AUTH\n- name: LAST', ['AUTH']],
])
  test(template, () => assert.equal(labelsOf(['seed'], [template], GO_TEMPLATE), expected));

test.run();
