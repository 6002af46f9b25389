# Under pipefail, a pipe into a command that stops reading early fails now and then, when the writer gets SIGPIPE.
# A line that looks at PIPESTATUS expects that.
FNR == 1 { follows_pipe = 0 }
{
    line = (follows_pipe ? " | " : "") $0
    follows_pipe = /[^|]\|$/
}
line ~ /[^|]\|&? +(head |grep (-[^ ]+ )*-([A-Za-z]*[lmq]|-quiet)|sed [^|]*[0-9\/{;] ?[qQ][ ;}'"]|awk [^|]*exit)/ &&
line !~ /PIPESTATUS/ {
    print FILENAME ":" FNR ": this stops reading its pipe early; use 'sed -n 1p', or read from a file or a string"
    found = 1
}
END { exit found }
