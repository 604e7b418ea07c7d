import { writeFileSync } from 'node:fs';
import { editorSchema, repositorySchema } from './lib/editor-schema.ts';

writeFileSync('schemas/keelson.schema.json', editorSchema());
writeFileSync('schemas/keelson.repo.schema.json', repositorySchema());
