# `rafter compare` as a user runs it: exit statuses, each form of output, folders, and bad input.
. "$SOURCE_ROOT/tests/support/lib.sh"
. "$SOURCE_ROOT/tests/judge/results.sh"
need jq xmllint

result base/result.json
result same.json 'scale("dram.read"; 0.995)'
result slow.json 'scale("fp32.fma"; 0.9) | .device.driver = "580.2"'
result fast.json 'scale("latency.dram"; 0.9)'

expect 0 "$RAFTER" compare base same.json
assert_contains "$OUT" "3 rows passed. The closest is dram.read at -0.5%, within 2%."
assert_contains "$OUT" "Verdict: no loss over the thresholds (3 passed)"
assert_lacks "$OUT" fp32.fma
expect 0 "$RAFTER" compare base same.json --all
assert_matches "$OUT" '^fp32.fma .* 0.0% +no loss'
assert_lacks "$OUT" unchanged
expect 0 "$RAFTER" compare base fast.json --json
assert_json "$OUT" '.verdict == "improved"'
expect 1 "$RAFTER" compare base slow.json
assert_matches "$OUT" '^fp32.fma .* -10.0% +regressed +driver \(clock 0.0%, work per clock -10.0%\)'
assert_matches "$OUT" '^driver +570.1 +580.2'
expect 1 "$RAFTER" compare base slow.json --json --junit reports/junit.xml --html reports/page.html
assert_contains reports/page.html fp32.fma
assert_json "$OUT" '.measurements[0] | .id == "fp32.fma" and .cause == "driver" and (.change + 0.1 | fabs) < 1e-9'
assert_json "$OUT" '.differences == [{what: "driver", base: "570.1", new: "580.2"}]'
assert_xpath reports/junit.xml 'concat(//@tests, " ", //@failures, " ", //testcase[failure]/@name)' "3 1 fp32.fma"
expect 0 "$RAFTER" compare base slow.json --threshold 15%
expect 1 "$RAFTER" compare base slow.json --threshold 15% --threshold 'fp32.*=5%'
expect 0 "$RAFTER" compare base slow.json --only 'dram.*,latency.*'

# A soak that ran a hop over the rated clock does not leave a later one in doubt, nor excuse a real loss.
soaked() { # PATH RATE CLOCK
    result "$1" '.device.max_clock_hz = 1980e6 | row("fp32.fma").rounds = [66.4e12, 66.9e12, 66.3e12, 66.8e12, 66.9e12]
        | row("fp32.fma").value = 66.8e12
        | .measurements += [row("fp32.fma") | .id += ".sustained" | .value = '"$2"'e12 | .rounds = [.value] | .clock_hz = '"$3"'e6]'
}
soaked lucky.json 66.95 1995
for case in '66.2 1979 0' '66.2 1995 3' '66.2 1960 3' '65.5 1980 3'; do
    read -r rate clock status <<<"$case"
    soaked later.json "$rate" "$clock"
    expect "$status" "$RAFTER" compare lucky.json later.json
done

# A run that was held back is named, even where no row changed.
result hot.json '.measurements[] += {throttle: ["thermal"]} | row("dram.read").other_processes = 1'
expect 0 "$RAFTER" compare hot.json same.json
assert_contains "$OUT" "The earlier run had thermal throttling in 3 rows."
assert_contains "$OUT" "The earlier run shared the device with other work."

# One whose roofs cannot be right is named too, and does not pass.
result inverted.json '.measurements += [row("dram.read") | .id = "l2.read"] | scale("l2.read"; 0.1)'
expect 3 "$RAFTER" compare inverted.json inverted.json
assert_contains "$ERR" "Base: do not trust these roofs"

# A row whose revision was raised says why, and the others still pass.
jq '.device += {backend: "opencl", architecture: "sm_90"}
    | .measurements |= [.[0] | ., (.id = "tensor.fp8")]' "$SOURCE_ROOT/tests/release/1.0/board.json" >revision-1.json
jq '.measurements[].method.hash = "0" | .measurements[0].method.revision = 1 | .measurements[1].method.revision = 2' \
    revision-1.json >revision-2.json
expect 3 "$RAFTER" compare revision-1.json revision-2.json
assert_matches "$OUT" '^tensor.fp8 .* method; revision 2: the chip only emulates'
assert_contains "$OUT" "need a new baseline, as their method or size changed: tensor.fp8."

# A subset against a full baseline, and nothing in common: never a silent pass.
result subset.json '.measurements |= .[:1]'
result other.json '.measurements |= [.[0] | .id = "l2.read"]'
result empty.json '.measurements = []'
expect 3 "$RAFTER" compare base subset.json --json --junit junit.xml
assert_json "$OUT" '[.measurements[].verdict] == ["missing", "missing", "unchanged"]'
assert_xpath junit.xml 'count(//error)' 2
expect 0 "$RAFTER" compare base subset.json --only dram.read
expect 3 "$RAFTER" compare base other.json
expect 3 "$RAFTER" compare empty.json base --junit junit.xml
assert_contains "$OUT" "the baseline lacks dram.read"
assert_xpath junit.xml 'count(//error)' 1
expect_refusal "matches nothing" "$RAFTER" compare base same.json --only 'drum.*'

# Devices are matched by identity, not by index.
result node/a/result.json
result node/b/result.json '.device += {id: "cuda:1", uuid: "GPU-2"} | scale("dram.read"; 1.2)'
result moved.json '.device.id = "cuda:1"'
result stranger.json '.device.uuid = "GPU-9"'
expect 0 "$RAFTER" compare node moved.json
expect 0 "$RAFTER" compare moved.json node --json
assert_json "$OUT" '.verdict == "unchanged" and .advice == []'
expect_refusal "no device in common" "$RAFTER" compare node stranger.json
expect_refusal "no run but NEW itself" "$RAFTER" compare node node
expect 0 "$RAFTER" compare base stranger.json
assert_contains "$OUT" "two different devices"
assert_contains "$OUT" "rafter show BASE NEW"

# A folder of runs: NEW is no evidence for itself, and a saved verdict is no run.
result runs/1/result.json
result runs/2.json '.created = "2026-01-02T00:00:00Z"'
result runs/3/result.json '.created = "2026-01-03T00:00:00Z" | scale("dram.read"; 0.9)'
cp "$OUT" runs/notes.txt
echo '{"verdict": "unchanged"}' >runs/verdict.json
ln -s . runs/loop
expect 1 "$RAFTER" compare runs runs/3 --json
assert_json "$OUT" '.base.runs == 2'

# Bad input names the file and the cause.
: >blank.json
head -c 200 same.json >runs/cut.json
result newer.json '.version = 2'
mkdir nothing
expect_refusal "blank.json: the file is empty" "$RAFTER" compare base blank.json
expect_refusal "runs/cut.json: the file is cut short" "$RAFTER" compare runs base
expect_refusal "newer.json: it is of version 2" "$RAFTER" compare newer.json base
expect_refusal "no result under nothing" "$RAFTER" compare nothing base
expect_refusal "--threshold" "$RAFTER" compare base same.json --threshold 0.05
expect_refusal "--junit" "$RAFTER" compare base same.json --junit same.json/junit.xml
expect_refusal "would overwrite the result same.json" "$RAFTER" compare base same.json --html same.json

# Names that are code stay text.
result names.json '.device.name = "</testcase>\"&\u001b[31m\n`id`" | row("dram.read").id = "]]><a>\u0001"'
expect 0 "$RAFTER" compare names.json names.json --junit junit.xml
assert_lacks "$OUT" $'\e'
assert_xpath junit.xml 'count(//testcase)' 3

# Placed records: kernel by kernel, by the time of one launch.
placed() {
    result "$1" '.source = {files: ["k.csv"]} | .points = [
        {name: "gemm", precision: "fp32", flops: 1e12, bytes: {dram: 1e9}, seconds: '"$2"', launches: '"$3"'},
        {name: "copy", flops: 0, bytes: {dram: 1e9}, seconds: 0.001}]'
}
placed old/1.json 0.100 10
placed old/2.json 0.1001 10
placed old/3.json 0.0999 10
placed tuned.json 0.100 20
mkdir linked
placed slower.json 0.110 10
for n in 1 2 3; do sed 's/"gemm"/"link.cells"/' old/$n.json >linked/$n.json; done
sed -i 's/"gemm"/"link.cells"/' slower.json
expect 1 "$RAFTER" compare linked slower.json --json
assert_json "$OUT" '.measurements[] | select(.id == "link.cells") | .threshold == 0.02 and .verdict == "regressed"'
expect 3 "$RAFTER" compare old/1.json tuned.json
assert_matches "$OUT" '^gemm +10 ms +5 ms +-50.0% .* of its roof'
expect 0 "$RAFTER" compare old tuned.json --json
assert_json "$OUT" '[.measurements[] | [.id, .verdict]] == [["gemm", "improved"], ["copy", "unchanged"], ["total", "unchanged"]]'
