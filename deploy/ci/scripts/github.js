// What a GitHub Actions runner gives a step, and takes from it.
import { appendFileSync } from 'node:fs';
import { apiClient } from './api.js';

const { env } = process;

export const api = apiClient(input('token'));
export const repositoryUrl = `${env.GITHUB_API_URL}/repos/${env.GITHUB_REPOSITORY}`;
export const runUrl = `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}/actions/runs/${env.GITHUB_RUN_ID}`;

export function input(name) {
  return env[`INPUT_${name.toUpperCase().replaceAll('-', '_')}`]?.trim() ?? '';
}

export function isOn(name) {
  if (!['true', 'false'].includes(input(name))) throw new Error(`the input ${name} must be true or false`);
  return input(name) === 'true';
}

export function setOutput(name, value) {
  appendFileSync(env.GITHUB_OUTPUT, `${name}=${value}\n`);
}

export function summarize(markdown) {
  appendFileSync(env.GITHUB_STEP_SUMMARY, markdown);
}

export function warn(message) {
  process.stdout.write(`::warning::${message.replace(/[%\r\n]/g, encodeURIComponent)}\n`);
}
