import * as assert from 'uvu/assert';
import { connect } from '../../src/cluster/cluster.ts';
import { NoAnswerError } from '../../src/util/errors.ts';

/** Connects, hands the client to `use`, and closes it. */
export async function withClient(options, use) {
  const client = await connect({ env: {}, ...options });
  try {
    return await use(client);
  } finally {
    client.close();
  }
}

/** The NoAnswerError that `action` ends in, whose message must match. */
export async function noAnswer(action, message) {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof NoAnswerError)) throw error;
    assert.match(error.message, message);
    return error;
  }
  assert.unreachable(`expected no answer, with ${message}`);
}
