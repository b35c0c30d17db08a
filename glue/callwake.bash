# shellcheck shell=bash
# Completes callwake's verbs and options from its own help, and anything else as a file.
_callwake() {
	local word=${COMP_WORDS[COMP_CWORD]} choices=

	if ((COMP_CWORD == 1)); then
		choices="--help --version $("$1" --help | sed -nE 's/^(usage:| +) callwake ([a-z]+) .*/\2/p')"
	elif [[ $word == -* ]]; then
		choices=$("$1" help "${COMP_WORDS[1]}" | grep -oE -- '--[a-z][a-z-]+' | sort -u)
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _callwake callwake
