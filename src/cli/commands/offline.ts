import { addRender } from './render.ts';
import { addValidate } from './validate.ts';

/** These two run on every commit, so the build makes a second bundle with this list in place of the whole. */
export const COMMANDS = [addRender, addValidate];
