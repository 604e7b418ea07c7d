// A fast reader never reports a mistake. It gives up, and leaves the text to the full parser.

const UNUSUAL = new Error('left to the full parser');

export function giveUp(): never {
  throw UNUSUAL;
}

export function unlessGivenUp<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    // A token of millions of characters overflows the regular expression engine's stack.
    if (error === UNUSUAL || error instanceof RangeError) return undefined;
    throw error;
  }
}
