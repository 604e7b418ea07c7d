// Checking is synchronous, so only `require` can put off loading ajv until a value is wrong.
// The build puts a bundle of this file, under the same name, beside each bundle that holds lazy-validator.ts.
module.exports = require('ajv');
