# shellcheck shell=sh
# Waits for the end of its input, then ends a private desktop's processes and removes its files.
mark=$1 folder=$2

processes() {
    grep -ls "^Max file locks  *$mark " /proc/[0-9]*/limits | sed 's/limits$/status/' |
        xargs grep -Ls '^State:.Z' /dev/null | sed -n 's|^/proc/\([0-9]*\)/.*|\1|p'
}

# Some apps listen in /tmp whatever TMPDIR says, and leave the socket there when they are ended.
sockets_of() {
    for pid; do ls -l "/proc/$pid/fd"; done | awk '
        !is_table { held[$NF] }
        is_table && $4 == "00010000" && NF == 8 && $8 ~ "^/tmp/" && ("socket:[" $7 "]") in held { print $8 }
    ' - is_table=1 /proc/net/unix
}

# shellcheck disable=SC2086  # lists of words
clean_up() {
    while read -r _; do :; done
    pids=$(processes)
    sockets=$(sockets_of $pids)
    kill -s TERM $pids
    kill -s CONT $pids
    round=0
    while pids=$(processes) && [ -n "$pids" ] && [ $((round += 1)) -le 100 ]; do
        [ $round -le 30 ] || kill -s KILL $pids
        sleep 0.02
    done
    set -f
    rm -f -- $sockets
    xargs -0 rm -f -- <"$folder/outside"
    # Not into what is mounted there: the document portal mounts the person's files.
    find "$folder" -xdev -type d ! -perm -700 -exec chmod u+rwx {} \;
    find "$folder" -xdev -depth -delete
}

trap '' HUP INT TERM
exec 3<&0
clean_up <&3 &
