# After help.awk: prints "OPTION KIND" for each spelling of each option, where KIND is flag, path or word.
{
    for (i = 1; i <= option_count; i++) {
        is_path = values[i] ~ /FILE|PATH|DIR|CONF|PREFIX/ || names[i] ~ /^--(in|out)(put|file)?$/
        kind = values[i] == "" ? "flag" : is_path ? "path" : "word"
        if (letters[i] != "")
            print letters[i], kind
        if (names[i] != "")
            print names[i], kind
    }
}
