# A node's folder is a result like any other: each command judges it device by device.
. "$SOURCE_ROOT/tests/support/lib.sh"
. "$SOURCE_ROOT/tests/judge/results.sh"
need jq xmllint

"$RAFTER" show h100-sxm --json | jq 'del(.curves)' >board.json
# node FOLDER DAY COUNT [JQ_FILTER]: in the filter, $n is the GPU's number.
node() {
    for ((n = 0; n < $3; n++)); do
        mkdir -p "$1/$n"
        jq --argjson n $n '.created = "2026-01-0'"$2"'T00:00:00Z" | .device += {id: "cuda:\($n)", uuid: "GPU-\($n)", pci: "0000:0\($n):00.0"}
            | '"${4:-.}" board.json >"$1/$n/result.json"
    done
}
slow='(.measurements[] | select(.id == "fp64.fma" and $n == 1)) |= (.value *= 0.8 | .rounds |= map(. * 0.8))'
node days/1 1 3
node days/2 2 3
node slow 3 3 "$slow"
node fewer 3 2

expect 0 "$RAFTER" compare days/1 days/2 --json
assert_json "$OUT" '[.devices[].verdict] == [range(3) | "unchanged"]'
expect 1 "$RAFTER" compare days slow --json --junit junit.xml --html page.html
assert_json "$OUT" '[.measurements[] | select(.verdict != "unchanged") | .device, .id] == ["GPU-1", "fp64.fma"]'
assert_xpath junit.xml 'string(//testcase[failure]/@classname)' 'cuda:1 (GPU-1)'
assert_contains page.html 'cuda:2 (GPU-2)'
expect 1 "$RAFTER" compare days slow
assert_matches "$OUT" '^cuda:0 \(GPU-0\) +passed'
assert_contains "$OUT" "the worst is cuda:1 (GPU-1)"
expect 3 "$RAFTER" compare days fewer
assert_contains "$OUT" "GPU-2: BASE has this device, and NEW does not"
expect 3 "$RAFTER" compare fewer days/2

expect 0 "$RAFTER" health days/1 --json
assert_json "$OUT" '[.[].verdict] == [range(3) | "healthy"]'
expect 1 "$RAFTER" health slow
assert_matches "$OUT" '^Verdict: faulty \(cuda:1 \(GPU-1\), fp64.fma'
expect 1 "$RAFTER" health slow --baseline slow/1
expect 0 "$RAFTER" health days/2 --baseline days/1
expect 0 "$RAFTER" health days/2 --baseline days/2/0
expect 3 "$RAFTER" health fewer --baseline days/1
assert_contains "$OUT" "results of 2 devices, and the known-good node of 3; none is at 0000:02:00.0"
expect 3 "$RAFTER" health days/2 --only 'dram.*,l3.read'

expect 0 "$RAFTER" trend days
cp -r slow days/3
expect 1 "$RAFTER" trend days -o trend.svg
assert_contains trend.svg fp64.fma
rm -r days/3
node days/3 3 2
expect 3 "$RAFTER" trend days
assert_contains "$OUT" "GPU-2: it has no run after 2026-01-02"

# A limit that does not fit is told of each device, though one has a faster neighbour.
node unlisted 1 2 '.device.name = "Unlisted" | .node = {run: "1", neighbours: [{id: "cuda:\(1 - $n)", identity: "x", path: "unknown"}]}
    | (.measurements[] | select(.id == "fp64.fma")).value *= 1 + $n / 1000'
expect 3 "$RAFTER" health unlisted --only fp64.fma --limit fp64=1TFLOP/s --json
assert_json "$OUT" 'all(.[]; any(.checks[]; .id == "fp64.fma" and .verdict == "unknown"))'

# A device that does not answer counts in every command, though it was lost in the baseline too.
for day in 1 2; do node lost/$day $day 2 '.node = {run: .created, lost: "device 2: unknown error"}'; done
for command in 'compare lost/1 lost/2' 'trend lost'; do
    # shellcheck disable=SC2086 # several words
    expect 1 "$RAFTER" $command --json
    assert_json "$OUT" '[.faults[].id] == ["devices"]'
done
expect 1 "$RAFTER" health lost/2
# Not once it is back, even where a neighbour's last run still tells of it.
cp -r lost back
for day in 3 4; do node back/$day $day 1 '.node = {run: .created}'; done
expect 3 "$RAFTER" trend back --json
assert_json "$OUT" '(.faults // []) == []'
expect 1 "$RAFTER" fleet lost/2 --baseline lost/1

expect 0 "$RAFTER" show slow
assert_equal "$(grep -o '^Verdict: [a-z]*' "$OUT" | xargs)" "Verdict: healthy Verdict: faulty Verdict: healthy"
expect 0 "$RAFTER" show slow --json
assert_json "$OUT" '[.[].device.id] == ["cuda:0", "cuda:1", "cuda:2"]'
expect 0 "$RAFTER" show slow --csv
assert_equal "$(grep -c '^id,' "$OUT") $(grep '^fp64.fma,' "$OUT" | cut -d, -f19 | xargs)" "1 GPU-0 GPU-1 GPU-2"
expect 0 "$RAFTER" show slow --prometheus
assert_equal "$(grep '^# TYPE' "$OUT" | sort | uniq -d)" ""
assert_equal "$(sed -n 's/^rafter_health{.*verdict="\(.*\)"} 1$/\1/p' "$OUT" | xargs)" "healthy faulty healthy"
expect 1 "$RAFTER" health days/1 --gpus 4
expect 0 "$RAFTER" health days/1 --gpus 3
expect 0 "$RAFTER" report slow -o node.html
assert_contains node.html GPU-2

# Power modes are followed apart. One that gave way to a slower one for good is a doubt.
daily turns 8 '.device.power_mode = ["MAXN", "15W"][$n % 2] | scale(1 - $n % 2 / 2)'
daily left 8 'if $n < 4 then .device.power_mode = "MAXN" else .device.power_mode = "15W" | scale(0.5) end'
expect 0 "$RAFTER" trend turns --json
assert_json "$OUT" '[.devices[].power_mode] == ["15W", "MAXN"]'
expect 0 "$RAFTER" compare turns turns/7.json
expect 1 "$RAFTER" compare turns/6.json turns/7.json
expect 3 "$RAFTER" trend left
assert_contains "$OUT" "left this power mode for the slower 15W on 2026-01-05"
expect 3 "$RAFTER" compare turns/5.json turns/6.json
assert_contains "$OUT" "the run is in the power mode MAXN, and its reference in 15W"

# A device that was replaced is named. An earlier wrong result in NEW's folder counts too.
daily swapped 8 '.device.uuid = "GPU-\($n / 4 | floor)"'
expect 3 "$RAFTER" trend swapped
assert_contains "$OUT" "GPU-0: it has no run after 2026-01-04"
daily retried 3 'if $n == 1 then row("dram.read") |= {id, unit, status: "failed", reason: "wrong"} else . end'
mv retried/0.json first.json
expect 3 "$RAFTER" compare first.json retried

# A baseline that lacks a main row cannot vouch for a chip that Rafter does not know.
result narrow.json '.measurements |= .[2:]'
expect 3 "$RAFTER" compare narrow.json retried/2.json

# Trouble that recurs, though in no one row; and luck, which is no trouble.
daily wandering 12 'if $n == 2 then scale("dram.read"; 0.7) elif $n == 5 then scale("fp32.fma"; 0.7)
    elif $n == 8 then scale("latency.dram"; 1.3) else . end'
daily interrupted 12 'if $n % 3 == 1 then cut_short(1) else . end'
daily lucky 20 'if $n == 5 or $n == 12 then scale(1.1) else . end'
expect 3 "$RAFTER" trend wandering
assert_contains "$OUT" "3 of the last 12 runs had a row far behind"
expect 3 "$RAFTER" trend interrupted
expect 0 "$RAFTER" trend lucky

# A loss that comes and goes.
daily flaky 14 'if $n % 3 == 2 then scale("fp32.fma"; 0.7) | row("fp32.fma") += {throttle: ["thermal"], clock_hz: 1386e6} else . end'
expect 1 "$RAFTER" trend flaky --json
assert_json "$OUT" '.measurements[0] | [.id, .shape, .cause, .since, (.loss * 100 | round)] ==
    ["fp32.fma", "intermittent", "thermal", "2026-01-03T00:00:00Z", 30]'
