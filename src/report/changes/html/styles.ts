export const STYLES = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --rule: #d9dde3; --text: #1b2129; --quiet: #566170;
  --red: #b3202c; --green: #116932; --amber: #805400; --blue: #0b5bc4;
  --mono: 13px/1.6 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1116; --card: #171c24; --rule: #2f3743; --text: #e3e8ef; --quiet: #9ba7b6;
    --red: #ff9089; --green: #66d489; --amber: #e8bb54; --blue: #7db6ff;
  }
}
.failed, .blocked, .blocker, .rejected, .delete, .removed, del { --tone: var(--red); }
.added, .create, ins { --tone: var(--green); }
.changed, .update { --tone: var(--blue); }
.unchanged, .kept { --tone: var(--quiet); }

* { box-sizing: border-box; }
[hidden] { display: none !important; }
:focus-visible { outline: 2px solid var(--blue); outline-offset: -1px; }
body {
  max-width: 68rem; margin: 0 auto; padding: 2rem 1.25rem 4rem; overflow-wrap: anywhere;
  background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif;
}
h1 { margin: 0.1rem 0 0.3rem; font-size: 1.75rem; letter-spacing: -0.02em; color: var(--tone); }
h2, .brand { font-size: 0.8rem; font-weight: 600; letter-spacing: 0.06em; text-transform: uppercase; color: var(--quiet); }
h2 { margin: 1.75rem 0 0.6rem; }
p, ul, pre { margin: 0; }
ul { padding: 0; list-style: none; }
code, pre, .members { font: var(--mono); }
i, small, output, .place { color: var(--quiet); font-style: normal; font-weight: 400; }

form {
  position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: 0.5rem 0.9rem; align-items: center;
  margin-top: 0.75rem; padding: 0.75rem 0; background: var(--page); border-bottom: 1px solid var(--rule);
}
input, select, button {
  max-width: 100%; padding: 0.35rem 0.65rem; border: 1px solid var(--rule); border-radius: 6px;
  background: var(--card); color: inherit; font: inherit;
}
input { flex: 1 1 16rem; }
::placeholder { color: var(--quiet); }
#summary { text-wrap: balance; }
select { max-width: 13rem; }
button, summary { cursor: pointer; }
output:not(:empty) { flex-basis: 100%; }

article, table, .notes, #apps details { background: var(--card); border: 1px solid var(--rule); border-radius: 8px; }
#apps details { margin-bottom: 0.35rem; padding: 0.45rem 0.9rem; }
#apps summary { color: var(--tone); }
@media (min-width: 44rem) {
  #apps details[open] { display: flow-root; }
  #apps details[open] summary { float: left; width: 11rem; }
}
.chips { display: flex; flex-wrap: wrap; gap: 0.3rem; max-height: 11rem; overflow: auto; }
.chips button { padding: 0.1rem 0.6rem; border-radius: 1rem; font-size: 13px; background: var(--page); }
.chips button:hover { border-color: var(--tone); }
.chips [aria-pressed="true"] { background: var(--tone); color: var(--card); }

article {
  margin-bottom: 0.6rem; border-left: 3px solid var(--tone);
  content-visibility: auto; contain-intrinsic-size: auto 8rem;
}
h3 { display: flex; flex-wrap: wrap; gap: 0.3rem 0.6rem; align-items: baseline; margin: 0; padding: 0.6rem 0.9rem; font-size: 15px; font-weight: 600; }
.badge, .tag { padding: 0.05rem 0.5rem; border-radius: 4px; font-size: 12px; font-weight: 600; white-space: nowrap; }
.badge { min-width: 4.2rem; text-align: center; }
.tag { --tone: var(--amber); }
.badge, .tag, del, ins { color: var(--tone); background: color-mix(in srgb, var(--tone) 11%, transparent); }
.members {
  display: grid; grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)); gap: 0 1rem;
  max-height: 7.2rem; margin: 0 0.9rem 0.6rem; overflow: auto;
}
.body { display: grid; gap: 0.5rem; padding: 0.7rem 0.9rem 0.8rem; border-top: 1px solid var(--rule); }
.body p b { margin-right: 0.35rem; color: var(--quiet); font-weight: 600; }
.body p code, pre { background: var(--page); border-radius: 5px; }
.body p code { padding: 0.1rem 0.3rem; }
pre { margin-top: 0.2rem; overflow: hidden; white-space: pre-wrap; }
pre > * { display: block; padding: 0 0.6rem 0 calc(0.6rem + 2ch); text-indent: -2ch; text-decoration: none; }
.paste { padding: 0.5rem 0.7rem; user-select: all; }
table { width: 100%; border-spacing: 0; }
th, td { padding: 0.4rem 0.9rem; text-align: left; vertical-align: baseline; }
th { font-size: 13px; color: var(--quiet); }
td { border-top: 1px solid var(--rule); }
.body summary { font-size: 13px; color: var(--quiet); }
#assumptions li { padding-block: 0.25rem; font-size: 13px; color: var(--quiet); }
#privileges .notes, #unreviewed .notes, #repository-file .notes { border-left: 3px solid var(--amber); }
.notes li { padding: 0.55rem 0.9rem; }
.notes li + li { border-top: 1px solid var(--rule); }
small { display: block; max-height: 4.5rem; overflow: auto; font-size: 13px; }
`;
