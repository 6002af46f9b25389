# The short form of records that expect.h describes.

def short: ltrimstr("MPI_") | ltrimstr("array_of_");

def render:
    if type == "array" then "[" + (map(render) | join(",")) + "]"
    elif type == "object" then
        [.source, .tag, .bytes, (select(.cancelled) | "cancelled"), .error // empty] | map(render) | join("/")
    elif type == "string" then split("|") | map(short) | join("|") | split(" ") | join("~")
    else tostring end;

# The letter for the handles in an argument of this name, if it holds any.
def letter:
    if . == "op" then "o"
    elif . == "fh" then "f"
    elif . == "parent" or . == "comm_old" or . == "comm_cart" or endswith("_graph") then "c"
    else (rtrimstr("s") | rtrimstr("1") | rtrimstr("2")) as $name
        | first(("request", "comm", "type", "group", "keyval", "message", "win", "errhandler", "info", "session")
            | select(. as $kind | $name | endswith($kind))[:1]) // null
    end;

# On {ids, fields}: adds an argument, with its handles numbered.
def add_argument($name; $value):
    ($name | letter) as $letter
    | if $letter then
        reduce ([$value] | flatten[] | numbers | tostring) as $id (.;
            .ids[$letter][$id] //= "\($letter)\(.ids[$letter] | length + 1)")
        | .ids[$letter] as $ids
        | .fields[$name] = ($value | walk(if type == "number" then $ids[tostring] else . end) | render)
    else .fields[$name] = ($value | render) end;

# On {ids}: sets .record to the short form of $call.
def shorten($call):
    .fields = {}
    | reduce ($call.args + ($call | {error, depth, name, unfinished}) | to_entries[] | select(.value != null))
        as $field (.; add_argument($field.key | short; $field.value))
    | .record = [$call.call | short] + (.fields | to_entries | map("\(.key)=\(.value)"));

# Each of the calls as a line.
def lines(calls):
    foreach calls as $call ({}; if .rank != $call.rank then {rank: $call.rank} else . end | shorten($call);
        "\(.rank) \(.record | join(" "))");

def fits($record):
    split(" ") as $words
    | $words[0] == $record[0] and all($words[1:][]; . as $word
        | if startswith("!") then $record | all(startswith($word[1:] + "=") | not) else $record | any(. == $word) end);

def complaint($records):
    (.text | split("; ")) as $wanted
    | (if .mode == "only" then $records else $records[-($wanted | length):] end) as $found
    | select(.mode != "section")
    | select(($found | length) != ($wanted | length) or any($wanted | keys[]; . as $i | $wanted[$i] | fits($found[$i]) | not))
    | "\(.place): on rank \(.rank), expected", "    \($wanted[])", "  but the trace has", "    \($found[] | join(" "))";

# A few lines for each claim that the calls do not bear out.
def broken_claims(calls; $text):
    ($text | split("\n")[:-1] | map(split("\t") | {key: "\(.[0]) \(.[1])",
        value: {rank: .[0], place: .[2], mode: .[3], text: .[4]}}) | from_entries) as $claims
    | reduce calls as $call ({unseen: $claims, records: [], said: []};
        if $call.call == "MPI_Pcontrol" and $call.args.level >= 10000 then
            "\($call.rank) \($call.args.level)" as $key
            | .records as $records
            | .said += [$claims[$key] | complaint($records)]
            | if $claims[$key].mode == "section" then .ids = {} else . end
            | .records = []
            | del(.unseen[$key])
        else shorten($call) | .records += [.record] end)
    | .said[], "\(.unseen[].place): the trace does not reach this claim";
