# What a later launch overwrites is still checked, and no signal costs finished work.
. "$SOURCE_ROOT/tests/faults/layer.sh"

FAULT_LAUNCH=flip-first FAULT_KERNEL=chains measure 1 fp32.fma --soak 0.5 --variant groups=128
assert_ok fp32.fma
assert_failed fp32.fma.sustained 'wrong result.*thread 77'
FAULT_LAUNCH=flip-first FAULT_KERNEL=stream_copy measure 1 dram.copy --soak 0.5 --size dram.copy=4Mi
assert_failed dram.copy.sustained 'wrong result in 1 of'
measure 0 dram.read,dram.copy --soak 0.5 --size 'dram.*=4Mi'
assert_json "$OUT" '.soaks | length == 2 and all(.[]; .checked_launches >= 6)'

# With no soak, the compute roofs' launches are still checked one by one.
for command in 'run --rounds 1' 'health --quick'; do
    # shellcheck disable=SC2086 # a command and its option
    FAULT_LAUNCH=flip-first FAULT_KERNEL=chains expect 1 "$RAFTER" $command --only fp32.fma --force -o rare
    assert_json rare/result.json '.measurements[0] | .status == "failed" and (.reason | test("wrong result"))'
done
# So are those of DRAM, of a workload that is run alone, and the link's copies.
for case in stream_copy:dram.copy stream_add:vecadd; do
    FAULT_LAUNCH=flip-first FAULT_KERNEL=${case%:*} expect 1 "$RAFTER" run --rounds 1 --only "${case#*:}" \
        --size "${case#*:}=4Mi" --variant GROUP=1 --json --force -o rare
    assert_failed "${case#*:}" 'wrong result in 1 of'
done
for case in up:h2d down:d2h; do
    FAULT_TYPE=4 FAULT_UNIFIED=0 FAULT_COPY=cut-${case%:*} expect 1 "$RAFTER" run --rounds 1 --only "link.${case#*:}" \
        --size 'link.*=1Mi' --json --force -o rare
    assert_failed "link.${case#*:}" 'wrong result'
done

# start FILE OPTION...: begins a run that would take minutes, and waits for its first round in FILE.
set -m # so that a background job does not ignore SIGINT
start() {
    "$RAFTER" run --quick --only latency.launch --rounds 1000 "${@:2}" >"$OUT" 2>"$ERR" &
    pid=$!
    await "$1"
}
await() {
    for _ in $(seq 1200); do [[ -e $1 ]] && return || sleep 0.1; done
    fail "$1 never appeared"
}
cleanup() { [[ -z ${pid:-} ]] || kill -KILL "$pid" 2>/dev/null || true; }
assert_ends_with() {
    wait "$pid" && status=0 || status=$?
    pid=
    assert_equal $status "$1"
}
assert_holds_rounds() {
    expect 0 "$RAFTER" show "$1" --json
    assert_json "$OUT" '.complete == false'
    assert_ok latency.launch
}

# As `timeout` sends it.
start twice/result.json -o twice
kill -TERM $pid && sleep 0.002 && { kill -TERM $pid 2>/dev/null || true; }
assert_ends_with 2
assert_holds_rounds twice
assert_file twice/report.html

# As Slurm sends it: to the workers too, whose death is no fault of the driver.
start all/result.json -o all
# shellcheck disable=SC2046 # a word for each child
kill -TERM $(cat /proc/$pid/task/$pid/children 2>/dev/null) 2>/dev/null || true
sleep 0.3
kill -TERM $pid
assert_ends_with 2
assert_holds_rounds all

start killed/result.json -o killed
kill -KILL $pid
assert_ends_with 137
assert_holds_rounds killed

# Under --force, a result gives way only to a complete one.
cp measured/result.json earlier.json
for signal in INT:2 KILL:137; do
    rm -f measured/result.partial
    start measured/result.partial -o measured --force
    kill -${signal%:*} $pid
    assert_ends_with ${signal#*:}
    [[ $signal == KILL* ]] || assert_contains "$ERR" "saved in measured/result.partial"
    cmp measured/result.json earlier.json
    assert_holds_rounds measured/result.partial
done
rm measured/result.partial
FAULT_LAUNCH=hang FAULT_KERNEL=saxpy FAULT_LOG=hung "$RAFTER" kernel "$SOURCE_ROOT/examples/saxpy.cl" \
    --roofs dram=10GB/s,fp32=20GFLOP/s --let n=4096 -o measured --force >"$OUT" 2>"$ERR" &
pid=$!
await hung
kill -INT $pid
assert_ends_with 2
cmp measured/result.json earlier.json
measure 0 latency.launch
assert_equal "$(ls measured | xargs)" "report.html result.json roofline.svg"
