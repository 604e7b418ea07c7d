import { writeFileSync } from 'node:fs';
import { editorSchema } from './lib/editor-schema.ts';

writeFileSync('schemas/keelson.schema.json', editorSchema());
