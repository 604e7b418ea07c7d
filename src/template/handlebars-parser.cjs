// Parsing is synchronous, so only `require` can put off loading Handlebars until a template needs it.
// The build puts a bundle of this file, under the same name, beside each bundle that holds handlebars.ts.
module.exports = require('handlebars/dist/cjs/handlebars/compiler/base.js');
