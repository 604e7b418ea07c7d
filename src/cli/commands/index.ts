import { addApps } from './apps.ts';
import { addArgocd } from './argocd.ts';
import { addCompletion } from './completion.ts';
import { addDiff } from './diff.ts';
import { addExplain } from './explain.ts';
import { addInit } from './init.ts';
import { addLock } from './lock.ts';
import { addRender } from './render.ts';
import { addReview } from './review.ts';
import { addSchema } from './schema.ts';
import { addSnapshot } from './snapshot.ts';
import { addStatus } from './status.ts';
import { addTest } from './test.ts';
import { addValidate } from './validate.ts';
import { addVendor } from './vendor.ts';
import { addWhy } from './why.ts';

export const COMMANDS = [
  addInit,
  addExplain,
  addSchema,
  addRender,
  addValidate,
  addTest,
  addWhy,
  addDiff,
  addVendor,
  addLock,
  addSnapshot,
  addStatus,
  addReview,
  addApps,
  addArgocd,
  addCompletion,
];
