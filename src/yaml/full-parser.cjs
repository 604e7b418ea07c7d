// Parsing is synchronous, so only `require` can put off loading the `yaml` package until a document needs it.
// The build puts a bundle of this file, under the same name, beside each bundle that holds parse.ts.
module.exports = require('./compose.ts');
