# Each way in which compare and fleet could exit 0 without the evidence for it, beside its healthy twin.
. "$SOURCE_ROOT/tests/support/lib.sh"
. "$SOURCE_ROOT/tests/judge/results.sh"
need jq xmllint

# A step or a drift within BASE is neither noise nor the norm.
daily steady 20
daily drift 30 'scale(pow(0.995; $n))'
daily step 14 'if $n >= 2 then scale(0.8) | .device.driver = "580.2" else . end'
expect 0 "$RAFTER" compare steady steady/19.json
expect 1 "$RAFTER" compare drift drift/29.json --json
assert_json "$OUT" 'all(.measurements[]; .verdict == "regressed" and .shape == "drift")'
expect 1 "$RAFTER" compare step step/13.json
assert_matches "$OUT" '^dram.read .* -20.0% +regressed +driver; a step since 2026-01-03 \(driver: 570.1 -> 580.2\)'
assert_contains "$OUT" "start a new folder"
expect 0 "$RAFTER" compare step steady/19.json
# A gain that lasted is not given back unnoticed.
daily gain 8 'if $n >= 5 then scale(1.1) else . end'
expect 1 "$RAFTER" compare gain steady/19.json
expect 0 "$RAFTER" compare gain gain/7.json

# A history is evidence only for its own board, and NEW is none for itself.
result base.json
result new.json 'day(40)'
daily other 4 'scale(0.5) | .device.uuid = "GPU-9"'
daily first 1
expect_refusal "no device in common" "$RAFTER" compare other new.json
expect_refusal "no run but NEW itself" "$RAFTER" compare first first/0.json
expect 0 "$RAFTER" compare new.json base.json
assert_contains "$OUT" "BASE holds a later run than NEW"

# Runs that were cut short, and rows that were skipped.
result short.json 'cut_short(1)'
result few-rounds.json '.complete = false'
result skipped.json 'cut_short(2) | .complete = true'
expect 3 "$RAFTER" compare short.json new.json
assert_contains "$OUT" "skipped before: interrupted"
expect 3 "$RAFTER" compare few-rounds.json new.json --junit junit.xml
assert_xpath junit.xml 'contains(//error, "cut short")' true
expect 3 "$RAFTER" compare base.json few-rounds.json
expect 3 "$RAFTER" compare skipped.json new.json
expect 3 "$RAFTER" compare skipped.json skipped.json
cp short.json steady/short.json
expect 0 "$RAFTER" compare steady new.json
# An id that BASE never had, as after an upgrade of Rafter, is no gap.
result fewer.json '.measurements |= .[:2]'
expect 0 "$RAFTER" compare fewer.json new.json
assert_contains "$OUT" "New, with nothing to compare: latency.dram"

# A glob is mistyped, or asks for what nobody measured.
expect_refusal "'fp23.*' matches nothing" "$RAFTER" compare base.json new.json --only 'dram.*,fp23.*'
expect_refusal "'lnk.*' matches nothing" "$RAFTER" compare base.json new.json --only '!lnk.*'
expect_refusal "--threshold" "$RAFTER" compare base.json new.json --threshold 'fp23.*=1%'
expect 3 "$RAFTER" compare base.json new.json --only 'dram.*,fp64.*'
expect 0 "$RAFTER" compare base.json new.json --only '!link.*' --threshold 'tensor.*=10%'

# A worse copy engine costs a card 14%. Another card's host may differ as much.
h200=$SOURCE_ROOT/results/boards/h200/result.json
jq '(.measurements[] | select(.id == "link.h2d")) |= (.value *= 0.86 | .rounds |= map(. * 0.86))' "$h200" >engine.json
expect 1 "$RAFTER" compare "$h200" engine.json --only 'link.h2d,link.d2h'
assert_matches "$OUT" '^link.h2d .* -14.0% +regressed'
jq '.device.uuid = "GPU-9"' engine.json >elsewhere.json
expect 0 "$RAFTER" compare "$h200" elsewhere.json --only 'link.h2d,link.d2h'

# Every round is slower, however much they scatter.
result scattered.json 'row("dram.read") |= (.value as $v | .rounds = ([0.7, 0.71, 0.75, 0.79, 0.8] | map(. * $v)) | .value *= 0.75)'
expect 1 "$RAFTER" compare base.json scattered.json

# Sizes and curves are listed.
sized() {
    result "$1" '.device.memory_bytes = '"$2"' * 1073741824 | .caches = [{level: "l2", bytes: ('"$2"' * 1048576)}]
        | .curves = [{name: "latency", x_unit: "B", y_unit: "s", series: [{name: "chase",
                      samples: [[1024, 2e-8], [2048, 8e-6 / '"$2"'], [4096, 8e-6 / '"$2"']]}]}]'
}
sized large.json 80
sized small.json 40
expect 0 "$RAFTER" compare large.json small.json --json
assert_json "$OUT" '[.differences[] | [.what, .new]] ==
    [["memory size", "40 GiB"], ["L2 cache size", "40 MiB"], ["latency curve", "200 ns at 2 KiB"]]'

# Placed kernels: rates, the total, rounds, and a side that has none.
placed() {
    echo "$3" | tr ' ' '\n' >table.csv
    mkdir "$1"
    expect 0 "$RAFTER" place h100-sxm table.csv --json
    for ((run = 0; run < $2; run++)); do jq ".created = \"2026-01-0$((run + 1))T00:00:00Z\"" "$OUT" >"$1/$run.json"; done
}
placed fast 4 'name,AI,GFLOP/s gemm,100,40000'
placed slow 1 'name,AI,GFLOP/s gemm,100,4000'
placed few 4 'name,flops,bytes,seconds,launches gemm,2e12,1e9,0.1,10'
placed many 1 'name,flops,bytes,seconds,launches gemm,2e12,1e9,0.18,20'
placed more 1 'name,flops,bytes,seconds,launches gemm,2e12,1e9,0.1,10 copy,0,1e9,0.1,10'
expect 1 "$RAFTER" compare fast slow/0.json --json
assert_json "$OUT" '[.measurements[] | [.id, .unit, .new]] == [["gemm", "FLOP/s", 4e12]]'
expect 1 "$RAFTER" compare few many/0.json --json
assert_json "$OUT" '[.measurements[] | [.id, .verdict]] == [["total", "regressed"], ["gemm", "improved"]]'
expect 1 "$RAFTER" compare few many/0.json --only 'gem*'
expect 0 "$RAFTER" compare few many/0.json --only '!total,!nccl*'
expect 1 "$RAFTER" compare few more/0.json
expect 0 "$RAFTER" compare few more/0.json --only gemm
expect 3 "$RAFTER" compare h100-sxm many/0.json
timed() {
    result "$1" '.source = {} | .points = [{name: "case", flops: 1e9, bytes: {dram: 1e9}, launches: 1, seconds: '"$2"',
        round_seconds: ([1, 0.999, 1.001, 1, 1] | map(. * '"$2"'))}]'
}
timed quick.json 0.001
timed again.json 0.001001
timed hundredfold.json 0.1
expect 0 "$RAFTER" compare quick.json again.json
expect 1 "$RAFTER" compare quick.json hundredfold.json
jq '.points[0].output = "differs"' again.json >wrong.json
expect 1 "$RAFTER" compare quick.json wrong.json
assert_contains "$OUT" "its output differs"
jq '.points[0].output = "same"' again.json >checked.json
jq '.points[0].output = "unchecked"' again.json >unchecked.json
expect 3 "$RAFTER" compare checked.json unchecked.json
assert_contains "$OUT" "was checked before"
expect 0 "$RAFTER" compare unchecked.json unchecked.json
expect 3 "$RAFTER" compare wrong.json wrong.json

# Fleets that measured too little.
nodes healthy 16
nodes killed 5 'if $n >= 2 then cut_short(0) else . end'
nodes cut 8 'cut_short(2)'
nodes empty 5 'if $n >= 1 then .measurements = [] else . end'
nodes narrow 5 'if $n >= 2 then .measurements |= .[:1] else . end'
nodes unable 5 'if $n >= 1 then row("fp32.fma") |= {id, unit, status: "unsupported", reason: "no"} else . end'
nodes soaked 5 'if $n == 0 then .measurements += [row("fp32.fma") | .id += ".sustained"] else . end'
expect 0 "$RAFTER" fleet healthy
expect 3 "$RAFTER" fleet killed --json
assert_json "$OUT" '[.gaps[].reason] == [range(3) | "the run was cut short"]'
for folder in cut empty narrow unable; do expect 3 "$RAFTER" fleet $folder; done
expect 3 "$RAFTER" fleet healthy --baseline cut
assert_contains "$OUT" "the baseline was cut short"
expect 0 "$RAFTER" fleet soaked
assert_contains "$OUT" "no baseline has them: fp32.fma.sustained"
expect 0 "$RAFTER" fleet healthy --baseline fewer.json
expect_refusal "'fp23.*' matches nothing" "$RAFTER" fleet healthy --only 'dram.*,fp23.*'
expect 3 "$RAFTER" fleet healthy --only 'dram.*,fp64.*'

# A slow majority is not the norm, but one lucky board does not set it either.
nodes half 16 'if $n >= 7 then scale(0.5) else . end'
nodes all-but-one 16 'if $n >= 1 then scale(0.5) else . end'
nodes lucky 16 'if $n == 0 then scale(1.2) else . end'
expect 1 "$RAFTER" fleet half
assert_contains "$OUT" "9 outliers among 16"
expect 1 "$RAFTER" fleet all-but-one
expect 0 "$RAFTER" fleet lucky
# Noise does not excuse any loss.
nodes noisy 8 'row("dram.read") |= (.value as $v | .rounds = ([0.97, 0.98, 1, 1.02, 1.03] | map(. * $v)))
    | if $n == 0 then scale("dram.read"; 0.955) else . end'
expect 3 "$RAFTER" fleet noisy

# A node lacks a device that its like have, unless it always did or is another kind of host.
nodes seven 31 '.host.name = "g\($n / 8 | floor)"'
nodes mixed 12 '.host = {name: "g\($n / 8 | floor)", cpu: "model \($n / 8 | floor)"}'
nodes seven-later 31 'day(1) | .host.name = "g\($n / 8 | floor)"'
expect 3 "$RAFTER" fleet seven --json
assert_json "$OUT" '.missing == ["g3"]'
expect 0 "$RAFTER" fleet seven-later --baseline seven
expect 0 "$RAFTER" fleet mixed

# A sweep is not its own baseline, whether in place or copied; nor does the baseline stand in for a device.
nodes sweeps/mon 8
nodes sweeps/tue 7 'day(1) | scale(0.5)'
expect 1 "$RAFTER" fleet sweeps/tue --baseline sweeps
cp -r sweeps/tue copy
expect 1 "$RAFTER" fleet copy --baseline sweeps
expect_refusal "apart from the sweep itself" "$RAFTER" fleet copy --baseline copy
nodes sweeps/tue 7 'day(1)'
expect 3 "$RAFTER" fleet sweeps --baseline sweeps/mon
assert_contains "$OUT" "no result but the baseline's"
expect 0 "$RAFTER" fleet healthy --baseline healthy/0.json

# A later run does not excuse a wrong result.
nodes retried 3 'day(1)'
result retried/first-try.json '.host.name = "n0" | .device.uuid = "GPU-0"
    | row("dram.read") |= {id, unit, status: "failed", reason: "wrong output"}'
expect 3 "$RAFTER" fleet retried
assert_contains "$OUT" "dram.read failed on 2026-01-01, in retried/first-try.json"

# An old result is listed, and so is a memory that shrank.
nodes aged 5 'day(if $n == 0 then 0 else 100 end)'
expect 0 "$RAFTER" fleet aged --json
assert_json "$OUT" '.notes | length == 1 and (.[0] | test("GPU-0 on n0 is from 2026-01-01, 100 days older"))'
nodes had 3 '.device.memory_bytes = 85899345920'
nodes has 3 'day(1) | .device.memory_bytes = 85899345920 / (if $n == 1 then 2 else 1 end)'
expect 0 "$RAFTER" fleet has --baseline had
assert_contains "$OUT" "GPU-1 on n1 changed since the baseline: memory size: 80 GiB -> 40 GiB"

# A peer's driver is not shown as a change, and the odd driver of one healthy peer is no cause.
nodes drivers 6 '.device.pci = "0000:1b:00.0" | if $n == 3 then scale(0.9) | .device.driver = "580.2" else . end'
expect 1 "$RAFTER" fleet drivers
assert_matches "$OUT" '^cuda:0 +0000:1b:00.0 +3 .* driver 580.2 here, 570.1 on a peer in n0'
assert_contains "$OUT" "In use: driver 570.1 on 5, 580.2 on 1."
nodes drivers 6 'if $n == 3 then scale(0.9) elif $n == 0 then .device.driver = "580.2" else . end'
expect 1 "$RAFTER" fleet drivers --json
assert_json "$OUT" 'all(.outliers[]; .cause == "unknown")'

# Disturbed runs at the start of a history set no low standard, and excuse no loss.
daily noisy-start 6 'if $n < 3 then scale(0.7) | .device.other_processes = 1 elif $n == 5 then scale(0.9) else . end'
expect 1 "$RAFTER" trend noisy-start
daily fast-start 6 'if $n < 3 then .device.other_processes = 1 else scale(0.8) end'
expect 1 "$RAFTER" trend fast-start

# A row that failed in BASE is no reference.
result failed.json 'row("dram.read") |= {id, unit, status: "failed", reason: "wrong result"}'
expect 3 "$RAFTER" compare failed.json new.json

# One sound board among sixteen is the reference, and a copy of a sweep does not vouch for it.
nodes mostly-slow 16 'if $n > 0 then scale("dram.read"; 0.75) else . end'
expect 1 "$RAFTER" fleet mostly-slow
nodes sweep-a 4 'if $n == 0 then scale(0.9) else . end'
cp -r sweep-a sweep-b
expect 1 "$RAFTER" fleet sweep-a --baseline sweep-b

# A GPU that was lost last night, and one that answers through two back ends.
for night in 1 2 3; do
    for gpu in $(seq $((night < 3 ? 2 : 1))); do
        result nights/$night/$gpu.json "day($night + $gpu / 86400) | .device += {id: \"cuda:$gpu\", uuid: \"GPU-$gpu\"} | .node.run = \"$night\""
    done
done
expect 3 "$RAFTER" trend nights
assert_contains "$OUT" "it has no run after"
result twice/cuda.json
result twice/opencl.json '.device += {id: "opencl:0", backend: "opencl"}'
expect 1 "$RAFTER" health twice --gpus 2
assert_contains "$OUT" "1 of 2 GPUs were found"
