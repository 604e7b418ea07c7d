// Talks to the real yaml-language-server, as an editor does.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT } from './cli.js';

/** Both of these are on by default, and would fetch schemas from the internet. */
const SETTINGS = {
  yaml: {
    schemaStore: { enable: false },
    kubernetesCRDStore: { enable: false },
    validate: true,
    completion: true,
    hover: true,
  },
};

export async function startLanguageServer() {
  const program = join(ROOT, 'node_modules/yaml-language-server/bin/yaml-language-server');
  const server = spawn(process.execPath, [program, '--node-ipc'], { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
  const send = (message) => server.send({ jsonrpc: '2.0', ...message });
  const waiting = new Map();
  const answerTo = (key) => new Promise((resolve) => waiting.set(key, resolve));
  server.on('message', ({ id, method, params, result }) => {
    if (method === undefined) waiting.get(id)?.(result);
    else if (method === 'textDocument/publishDiagnostics') waiting.get(params.uri)?.(params.diagnostics);
    else if (method === 'workspace/configuration')
      send({ id, result: params.items.map(({ section }) => SETTINGS[section] ?? {}) });
    else if (id !== undefined) send({ id, result: null });
  });
  let count = 0;
  const request = (method, params) => {
    send({ id: ++count, method, params });
    return answerTo(count);
  };
  await request('initialize', {
    processId: process.pid,
    rootUri: null,
    capabilities: { workspace: { configuration: true } },
  });
  send({ method: 'initialized', params: {} });

  /** Opens the text as a new file in the folder. A `|` in it marks the cursor. */
  async function open(folder, marked) {
    const uri = pathToFileURL(join(folder, `${++count}.yaml`)).href;
    const before = marked.split('|')[0].split('\n');
    const at = { textDocument: { uri }, position: { line: before.length - 1, character: before.at(-1).length } };
    send({
      method: 'textDocument/didOpen',
      params: { textDocument: { uri, languageId: 'yaml', version: 1, text: marked.replace('|', '') } },
    });
    return {
      problems: (await answerTo(uri)).map(({ range, message }) => `${range.start.line + 1}: ${message}`),
      completions: async () => (await request('textDocument/completion', at)).items.map(({ label }) => label),
      hover: async () => (await request('textDocument/hover', at)).contents.value,
    };
  }
  return { open, stop: () => server.kill() };
}
