# shellcheck shell=bash
# Bash completion for dumpi, dumpi-mpi and the classic tools. The build fills the tables at the end of this file.

declare -gA _dumpi_commands # of the programs that have any
declare -gA _dumpi_options  # by program and command
declare -gA _dumpi_values   # by those and an option that takes one: its choices, or / for a path
declare -gA _dumpi_wrappers # the commands whose operands are another command

_dumpi_offer_words() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

# _dumpi_offer_paths START [PATTERN]: directories, and the files that match if any do.
_dumpi_offer_paths() {
    compopt -o filenames -o default 2>/dev/null
    [[ ${2-} ]] || return 0
    local path
    while IFS= read -r path; do
        # shellcheck disable=SC2053 # a pattern
        [[ ! -d $path && $path != $2 ]] || COMPREPLY+=("$path")
    done < <(compgen -f -- "$1")
}

# _dumpi_offer_value KEY START
_dumpi_offer_value() {
    if [[ ${_dumpi_values[$1]} == / ]]; then
        _dumpi_offer_paths "$2"
    else
        _dumpi_offer_words "${_dumpi_values[$1]}" "$2"
    fi
}

# _dumpi_offer_wrapped KEY: fails unless the cursor is in the wrapped command.
_dumpi_offer_wrapped() {
    local index=2
    while ((index < COMP_CWORD)) && [[ ${COMP_WORDS[index]} == -* ]]; do
        [[ ${COMP_WORDS[index++]} != -- ]] || break
        [[ ${_dumpi_values[$1 ${COMP_WORDS[index - 1]}]+set} ]] || continue
        [[ ${COMP_WORDS[index]} != = ]] || ((index++))
        ((index++))
    done
    ((index <= COMP_CWORD)) || return 1
    [[ ${COMP_WORDS[index]} != -* || ${COMP_WORDS[index - 1]} == -- ]] || return 1
    if declare -F _command_offset >/dev/null; then
        _command_offset "$index"
    elif ((index == COMP_CWORD)); then
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -c -- "${COMP_WORDS[index]}")
    else
        _dumpi_offer_paths "${COMP_WORDS[COMP_CWORD]}"
    fi
    return 0
}

_dumpi_complete() {
    local key=${COMP_WORDS[0]##*/} word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} traces=""
    COMPREPLY=()
    if [[ ${_dumpi_commands[$key]-} ]]; then
        if ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && $option == help ]]; then
            [[ $word == -* ]] && _dumpi_offer_words "--help --version" "$word"
            [[ $word == -* ]] || _dumpi_offer_words "${_dumpi_commands[$key]}" "$word"
            return 0
        fi
        key="dumpi ${COMP_WORDS[1]}"
        # A run of thousands of ranks is offered as its .meta file alone.
        traces='*.meta'
    fi
    [[ ${_dumpi_wrappers[$key]-} ]] && _dumpi_offer_wrapped "$key" && return 0
    # Bash makes a word of the equals sign in --format=json.
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=""
    if [[ ${_dumpi_values[$key $option]+set} ]]; then
        _dumpi_offer_value "$key $option" "$word"
    elif [[ $word == -* ]]; then
        _dumpi_offer_words "${_dumpi_options[$key]-}" "$word"
    else
        _dumpi_offer_paths "$word" "$traces"
    fi
    return 0
}

