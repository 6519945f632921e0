# shellcheck shell=bash
# Completion for every Dynamic Terrain program, in bash, or in zsh after `bashcompinit`. It reads
# the program's own --help. Where it has nothing to offer, the shell completes file names.
_dynamic_terrain() {
    local call=("$1") word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
    local help commands typed offers
    for typed in "" "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ -z ${help+read} || -n $typed && $'\n'$commands$'\n' == *$'\n'"$typed"$'\n'* ]]; then
            call+=(${typed:+"$typed"})
            help=$("${call[@]}" --help 2>/dev/null) || return
            commands=$(sed -n '/^Commands/,/^$/s/^  \([^ ]\{1,\}\).*/\1/p' <<<"$help")
        fi
    done

    local option='^  (-., )?(--[^ ]+)( ([^ ]+))?' line options='' value=''
    while IFS= read -r line; do
        [[ $line =~ $option ]] || continue
        options+=" ${BASH_REMATCH[2]}"
        [[ ${BASH_REMATCH[2]} == "$before" ]] && value=${BASH_REMATCH[4]}
    done <<<"$help"

    if [[ $value =~ ^[a-z0-9_|-]+$ ]]; then
        offers=${value//|/ }
    elif [[ -z $value && $word == -* ]]; then
        offers=$options
    elif [[ -z $value ]]; then
        offers=$commands
    fi
    # shellcheck disable=SC2207 # the offers are single words, and zsh has no mapfile
    COMPREPLY=($(compgen -W "${offers-}" -- "$word" || true))
}

# bash-completion reads this file through a link that is named after the program.
for _dynamic_terrain_program in dtctl dtdb dtsources dtsinks dtvis dtcigi simHost "${BASH_SOURCE[0]##*/}"; do
    complete -o default -F _dynamic_terrain "$_dynamic_terrain_program"
done
unset _dynamic_terrain_program
