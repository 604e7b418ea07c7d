// bash is always tried; zsh and fish where they are installed.
import { execFileSync } from 'node:child_process';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { binary } from '../support/binaries.js';
import { keelson } from '../support/cli.js';
import { scratch, text } from '../support/scratch.js';

/** For each shell, a script that prints what it offers for the command line in $LINE. */
const ASK = {
  bash: text`
    source ./script
    read -ra COMP_WORDS <<< "\${LINE//=/ = }"
    [[ $LINE == *' ' ]] && COMP_WORDS+=('')
    COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
    _keelson
    # What complete -o default does.
    ((\${#COMPREPLY[@]})) || COMPREPLY=($(compgen -f -- "\${COMP_WORDS[COMP_CWORD]}"))
    printf '%s\\n' "\${COMPREPLY[@]}"
  `,
  fish: 'source ./script; complete -C $LINE | cut -f1 | sed "s/.*=//"',
  zsh: 'zmodload zsh/zpty; zpty shell zsh -di; while zpty -r shell _; do :; done; cat offered',
};

// zsh completes only at a terminal, and offers each word through compadd.
const ZSHRC = text`
  autoload compinit; compinit -u; source ./script; : > offered
  compadd() {
    local -a offers
    [[ " $* " == *' -'[OAD]' '* ]] || { builtin compadd -O offers "$@"; print -l -- $offers >> offered }
    builtin compadd "$@"
  }
  zle-line-init() { LBUFFER=$LINE; zle complete-word; BUFFER=exit; zle accept-line }
  zle -N zle-line-init
`;

const OFFERS = {
  'keelson re': ['render', 'review'],
  'keelson apps ': ['list', 'render', 'validate'],
  'keelson apps validate --inst': ['--instance'],
  'keelson argocd ': ['application', 'generate', 'parameters'],
  'keelson argocd application --auto': ['--auto-sync'],
  'keelson diff --env render --kube': ['--kube-version', '--kubeconfig'],
  'keelson render -o ': ['json', 'yaml'],
  'keelson validate --output=j': ['json', 'junit'],
  'keelson completion ': ['bash', 'fish', 'zsh'],
  'keelson render we': ['web.yaml'],
  'keelson diff --live we': ['web.yaml'],
};

for (const [shell, ask] of Object.entries(ASK).filter(([name]) => name === 'bash' || binary(name))) {
  test(`${shell} completes commands, flags, choices and files`, async () => {
    const cwd = scratch({ script: (await keelson(['completion', shell])).stdout, '.zshrc': ZSHRC, 'web.yaml': '' });
    for (const [LINE, wanted] of Object.entries(OFFERS)) {
      const env = { PATH: process.env.PATH, HOME: cwd, TERM: 'xterm', LINE };
      const offered = execFileSync(shell, ['-c', ask], { cwd, env, encoding: 'utf8', timeout: 30_000 });
      assert.equal([...new Set(offered.split('\n').filter(Boolean))].sort(), wanted, LINE);
    }
  });
}

test.run();
