# Turns a line for each rank into input for scripted_trace; see scripted_run in helpers.sh.
function assume(name, value) {
    if (call !~ " " name "=")
        call = call " " name "=" value
}

{
    killed = sub(/!$/, "")
    print "rank " NR - 1 "\ndefine datatype 5 - 1\nInit"
    count = split($0, calls, ";")
    for (i = 1; i <= count; i++) {
        call = calls[i]
        sub(/^ +/, "", call)
        if (call ~ /^[A-Za-z]*([Ss]end|[Rr]ecv)(_c)? / && call !~ /^Sendrecv/)
            assume("tag", 0)
        if (call ~ / count=/ && call !~ /^(Wait|Test)/)
            assume("datatype", 5)
        if (call ~ / sendcounts?=/)
            assume("sendtype", 5)
        if (call ~ / recvcounts?=/)
            assume(call ~ /^Reduce/ ? "datatype" : "recvtype", 5)
        if (call ~ /^[A-Za-z]*([Ss]end|[Rr]ecv|[Bb]arrier|cast|[Gg]ather|[Ss]catter|toall|[Rr]educe|[Ss]can|probe|_rank)/)
            assume("comm", 2)
        print call
    }
    if (!killed)
        print "Finalize\nend finalize"
}
