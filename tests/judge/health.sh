# `rafter health` on a stored H100, and on that board with one thing wrong at a time.
. "$SOURCE_ROOT/tests/support/lib.sh"
need jq

for board in h100-sxm h100-sxm-opencl h200; do expect 0 "$RAFTER" health $board; done
"$RAFTER" show h100-sxm --json | jq 'del(.curves, .points, .device.pcie_slot_known, .device.virtualization) | .tests = {
    memory: {status: "ok", bytes: 8e10, patterns: 8, wrong_words: 0},
    units: {status: "ok", rates: [range(132) | 5e11]},
    link: {status: "ok", generation: 5, width: 16}, corrected_errors: 0}
  | .device += {pcie_max_width: 16, uncorrected_errors: 0, retirement_pending: false}' >good.json

# judge FILTER STATUS VERDICT [ID TEXT]: the changed board has that verdict, and so has the check that says TEXT.
judge() {
    jq 'def rows($ids): .measurements[] | select(.status == "ok" and (.id | test($ids)));
        def times($x): .value *= $x | .rounds |= map(. * $x);
        def slow_clock($x; $why): (rows("^(?!dram|gather|link|latency|driver)") |= (times($x) | .clock_hz *= $x | .throttle = $why));
        '"$1" good.json >case.json
    expect "$2" "$RAFTER" health case.json --json
    assert_json "$OUT" ".verdict == \"$3\" and all(.checks[]; .evidence and (.verdict == \"healthy\" or .advice))"
    (($# == 3)) || assert_json "$OUT" "any(.checks[]; .id == \"$4\" and .verdict == \"$3\" and (.evidence | test(\"$5\")))"
}
assert_allows() { assert_json "$OUT" "any(.allowed_for[]; test(\"$1\"))"; }
unlisted='.device.name = "NVIDIA H100 PCIe"' # which has only the table's limits

judge . 0 healthy memory '8 patterns .* 74.5 GiB'
judge 'rows("") |= times(0.98)' 0 healthy

# Rates: each row by itself.
judge 'rows("dram.copy") |= times(0.9)' 1 faulty dram.copy '90% of the stored board.*expected at least'
judge "$unlisted" 0 healthy fp32.fma "of the chip's"
judge "$unlisted"' | rows("fp32.fma|tuned|vendor$") |= times(0.8)' 1 faulty fp32.fma "of the chip's"
judge "$unlisted"' | rows("tensor.bf16|[._]tensor$") |= times(0.5)' 1 faulty tensor.bf16 "of the chip's"
judge "$unlisted"' | rows("dram.triad") |= times(0.5)' 1 faulty dram.triad "of the chip's"
judge '.device.name = "NVIDIA H800" | rows("fp64") |= times(0.03)' 0 healthy
judge 'rows("dram") |= (times(0.5) | .method.size = 1e6)' 3 unknown dram 'under 64 MiB'
judge "$unlisted"' | rows("fp32.fma").lower_bound = true' 0 healthy fp32.fma "of the chip's"
judge "$unlisted"' | rows("fp32.fma") |= (times(0.5) | .lower_bound = true)' 3 unknown fp32.fma "of the chip's"
judge '.run.mode = "quick" | rows("") |= (.rounds = [.value])' 0 healthy
judge 'rows("fp64.fma$") |= (times(0.9) | .rounds = [.value])' 3 unknown fp64.fma '90% of'
for board in . "$unlisted"; do
    judge "$board"' | del(.measurements[] | select(.id | startswith("tensor")))' 3 unknown tensor.bf16 'not measured'
    assert_json "$OUT" 'any(.not_checked[]; . == {id: "tensor.fp8", reason: "it was not measured"})'
    expect 0 "$RAFTER" health case.json --only '!tensor.*'
done
judge '.run.variant_given = true | rows("dram.write") |= times(0.5)' 3 unknown dram 'by hand'
judge 'rows("fp32.fma.sus") |= times(0.6)' 1 faulty fp32.fma.sustained '60% of the stored'
judge "$unlisted"' | rows("fp32.fma.sus") |= times(0.6)' 1 faulty fp32.fma.sustained '60% of its burst'

# Its model's size, latencies and workloads.
judge '.device.compute_units = 128 | .tests.units.rates |= .[4:]' 1 faulty size '128 compute units; its model has 132'
judge "$unlisted"' | .device.memory_bus_bits = 4096' 1 faulty size '4096 bits'
judge '.device.memory_bytes *= 0.8' 1 faulty size 'of memory; its model has'
judge 'rows("latency.dram") |= times(1.5)' 1 faulty latency.dram '150% of .*expected at most'
judge 'rows("conv7.tuned") |= times(0.7)' 1 faulty conv7.tuned '70% of the stored'
judge '.device.compiler = "NVRTC 12.2" | rows("conv7.tuned") |= times(0.7)' 3 unknown conv7.tuned '70% of the stored'

# A roof whose method has changed since the stored board's run.
judge 'rows("l2.read") |= (times(0.9) | .method.revision = 9)' 0 healthy l2.read 'an earlier method'
judge 'rows("l2.read") |= (times(0.6) | .method.revision = 9)' 3 unknown l2.read 'an earlier method'

# Heat gets no allowance, though the draw is near the limit. A power brake is no heat.
judge "$unlisted"' | rows("fp32.fma.sus") |= (times(0.58) | .clock_hz *= 0.58 | .throttle = ["thermal"] | .power_w = 620)' \
    1 faulty fp32.fma.sustained 'heat slowed it'
judge 'slow_clock(0.25; ["power", "hardware"])' 1 faulty fp32.fma 'a hardware slowdown'

# No reference excuses a link that is narrower than its slot, and none makes a shared run a proof.
judge '.device.pcie_slot_known = true | .tests.link.width = 8 | rows("link.[hd]") |= times(26e9 / .value)' 1 faulty pcie 'expected Gen5 x16'
expect 1 "$RAFTER" health case.json --limit link.h2d=26GB/s,link.d2h=26GB/s
jq '.device.other_processes = 1 | .created = "2026-01-01T00:00:00Z"' good.json >shared.json
judge '.device += {other_processes: 1, driver: "590"} | rows("^(?!latency)") |= times(0.6)' 3 unstable
expect 3 "$RAFTER" health case.json --baseline shared.json
expect 3 "$RAFTER" compare shared.json case.json

# Clocks: what is a fault, what is allowed for and named, and what could be either.
judge 'slow_clock(0.4; null)' 1 faulty fp32.fma 'its clock was 79'
slowed_ghz=$(jq '.measurements[] | select(.id == "fp32.fma").clock_hz * 0.7 / 1e9' good.json)
judge 'slow_clock(0.7; null)' 3 unknown fp32.fma "its clock was $(LC_ALL=C printf %.2f "$slowed_ghz") GHz"
judge 'slow_clock(0.85; ["clock-setting"])' 0 healthy fp32.fma 'its clock is set'
judge 'slow_clock(0.5; ["clock-setting"])' 3 unknown fp32.fma 'its clock was'
judge 'slow_clock(0.4; ["power"])' 1 faulty fp32.fma 'its clock was'
judge 'slow_clock(0.96; ["thermal"])' 0 healthy throttling 'was flagged'
judge 'slow_clock(0.85; ["thermal"])' 1 faulty fp32.fma 'heat slowed it'
judge '.soaks[2].samples[1] += {value: 3e13, throttle: ["hardware"]}' 0 healthy
judge '.soaks[2].samples[1, 3] += {value: 3e13, throttle: ["hardware"]}' 1 faulty throttling 'slowed fp32.fma in 2 of'
capped='.device.power_limit_w = 300 | slow_clock(0.6; ["power"])'
judge "$capped" 0 healthy fp32.fma 'its power limit sets its clock'
assert_allows '300 W, from 700 W'
judge "$capped"' | rows("fp64.fma") |= times(0.8)' 1 faulty fp64.fma .
judge "$capped"' | rows("").power_w = 100 | del(.soaks[].samples)' 3 unknown fp32.fma 'its clock was'
judge "$capped"' | rows("fp32.fma$").throttle += ["thermal"]' 0 healthy fp32.fma 'its power limit sets its clock'
judge "$capped"' | rows("fp64.fma$") += {throttle: null, power_w: 130}' 3 unknown fp64.fma 'its clock was'
judge "$unlisted"' | slow_clock(0.6; ["power"])' 3 unknown fp32.fma 'its clock was'
laptop='.device.name = "RTX Laptop GPU"'
judge "$laptop"' | slow_clock(0.98; ["thermal"]) | (rows("fma") |= (times(0.85) | .clock_hz *= 0.85)) | del(rows("tuned|vendor$"))' 0 healthy fp32.fma 'heat sets its clock'
assert_allows laptop
judge "$laptop"' | slow_clock(0.5; ["thermal"])' 3 unknown fp32.fma 'its clock was'
judge "$laptop"' | slow_clock(0.1; null)' 1 faulty fp32.fma 'its clock was 19'
slice='.device += {mig: true, compute_units: 33} | rows("^(?!link|latency|driver)") |= (times(0.25) | del(.limit))'
judge "$slice"' | .device.memory_bus_bits /= 4' 0 healthy
assert_allows 'MIG instance with 33'
judge "$slice" 3 unknown dram.read "of the chip's"

# A default run has a draw only from its one brief soak. A burn-in warms a sound board, which that does not.
default='del(rows("(dram.write|fma).sustained"), rows("^(?!.*sustained)").power_w) | .soaks |= [.[3] | .seconds = 1.5]'
judge "$default" 0 healthy
mv case.json brief.json
judge "$default"' | .soaks[0].seconds = 600 | rows("sustained") |= times(0.9)' 0 healthy
expect 0 "$RAFTER" health case.json --baseline brief.json
expect 3 "$RAFTER" compare brief.json case.json
assert_contains "$OUT" "held under load far longer"
quick="$capped"' | .run.mode = "quick" | rows("") |= (.rounds = [.value]) | '$default
judge "$quick" 0 healthy fp32.fma 'its power limit sets its clock'
judge "$quick"' | del(.soaks, rows("sustained"))' 3 unknown fp32.fma 'its clock was'
# It shows what a lower limit costs only if it meets that limit.
judge "$default"' | .device.power_limit_w = 650' 0 healthy
expect 0 "$RAFTER" compare brief.json case.json
judge "$default"' | .device.power_limit_w = 650 | rows("sustained") += {throttle: null, power_w: 400}' 0 healthy
expect 3 "$RAFTER" compare brief.json case.json
assert_contains "$OUT" "650 W and not 700 W"

# Another host may start its driver faster. Only the board's own past shows that something broke.
cp good.json own.json
jq '.device.uuid = "GPU-2"' own.json >other.json
judge 'rows("driver.start") |= times(3)' 0 healthy
expect 3 "$RAFTER" health case.json --baseline other.json
assert_contains "$OUT" "persistence mode"
expect 1 "$RAFTER" health case.json --baseline own.json

# Hardware.
judge '.measurements[0] += {status: "failed", reason: "wrong result in 1 of 8"}' 1 faulty dram.read 'wrong result'
judge '.tests.memory.wrong_words = 3' 1 faulty memory '3 words'
judge '.tests.memory = {status: "failed", reason: "the driver crashed"}' 1 faulty memory crashed
judge '.tests.memory = {}' 3 unknown memory 'did not run'
judge '.tests.units.rates[17] *= 0.5' 1 faulty units 'unit 17 runs at 50%'
judge '.tests.units.rates |= .[2:]' 1 faulty units '130 compute units took work; expected 132'
judge '.tests.link.width = 8 | rows("link") |= times(0.5)' 1 faulty pcie 'Gen5 x8 .*expected Gen5 x16'
judge '.tests.link.generation = 3 | rows("link") |= times(0.25)' 1 faulty pcie 'Gen3 x16 .*expected Gen5'
judge '.device.pcie_slot_known = true | rows("link") |= times(0.45)' 1 faulty pcie 'on a Gen5 x16 link'
judge 'rows("link") |= times(0.3)' 3 unknown pcie 'on a Gen5 x16 link'
expect 0 "$RAFTER" health case.json --limit link.h2d=15GB/s,link.d2h=15GB/s
jq '.device.uuid = "GPU-2"' case.json >wired-so.json
expect 0 "$RAFTER" health case.json --baseline wired-so.json
expect 1 "$RAFTER" health case.json --baseline h100-sxm
expect 3 "$RAFTER" health case.json --baseline h200
judge '.device += {pcie_path_generation: 4, pcie_path_width: 8} | rows("link") |= times(0.3)' 0 healthy pcie 'behind a link of Gen4 x8'
judge '.device.pcie_slot_known = false | .tests.link.width = 8 | rows("link") |= times(0.5)' 3 unknown pcie 'if its slot has that'
judge 'del(.tests) | .device.pcie_width = 2' 0 healthy # an idle link that widened under load
judge '.device.uncorrected_errors = 1' 1 faulty ecc uncorrected
judge '.tests.corrected_errors = 500' 1 faulty ecc '500 memory errors'
judge '.device.retired_rows = 70' 3 unknown retired-rows '70 bad'
judge '.device.retired_rows = 500' 1 faulty retired-rows '500 bad'
judge '.device.corrected_errors = 5e6' 1 faulty ecc 'since the driver'
judge '.device.retirement_pending = true' 1 faulty retired-rows waiting
judge '.device.retirement_failed = true' 1 faulty retired-rows 'could not be retired'

# A run that cannot be trusted convicts nobody, unless a result was wrong.
judge 'rows("") |= (times(0.5) | .other_processes = 1)' 3 unstable sharing '1 other process'
judge '.run.other_processes = 2 | .tests.memory.wrong_words = 1' 1 faulty
judge '.run.other_processes = 1' 0 healthy sharing 'but nothing is slow'
judge '.device += {type: "cpu", memory_bus_bits: 0} | del(.measurements[].limit) | .run.host_load = 0.6' 3 unstable sharing '60% of the CPU'
judge '.measurements |= [to_entries[] | .key as $n | .value | if .rounds | length == 5 then .rounds[$n % 5] *= (if .unit == "s" then 2 else 0.5 end) else . end]' \
    3 unstable strays 'had a slow round'
judge '.complete = false' 3 unknown complete 'cut short'
judge '.measurements[0] += {status: "skipped", reason: "too slow"}' 3 unknown dram 'too slow'
judge '.measurements |= map(select(.id | startswith("dram") | not))' 3 unknown dram 'not measured'

# A bus of no width gives no limit.
judge '.device.memory_bus_bits = 0' 0 healthy

# Placing kernels under a faulty run's roofs does not clear it.
echo $'name,flops,bytes,seconds\nmine,8e9,1e10,2' >mine.csv
judge 'rows("fp64.fma") |= {id, unit, status: "failed", reason: "wrong result"}' 1 faulty
expect 0 "$RAFTER" place case.json mine.csv -o placed
expect 3 "$RAFTER" health placed
assert_contains "$OUT" 'placed record'

# Whatever builds on such roofs says so too.
assert_distrusted() {
    local command
    for command in 'show case.json' 'place case.json mine.csv' 'plot case.json -o a.gp' 'report case.json -o a.html'; do
        # shellcheck disable=SC2086 # it is several words
        expect 0 "$RAFTER" $command
        assert_contains "$ERR" "do not trust these roofs ($1"
    done
    "$RAFTER" compare case.json good.json >"$OUT" 2>"$ERR" || true
    assert_contains "$ERR" "Base: do not trust these roofs ($1"
    assert_contains a.html "do not trust these roofs ($1"
}
judge 'rows("dram.read") |= (.rounds = [.value / 2, .value, .value * 1.5])' 3 unstable spread 'dram.read differ by 100%'
assert_distrusted spread
judge "$unlisted"' | rows("l2.read") |= times(0.3)' 3 unstable hierarchy 'l2.read .* slower than dram.read'
assert_distrusted hierarchy
judge 'rows("fp32.fma") |= times(0.6)' 3 unstable roofs 'of the fp32 roof'
assert_distrusted roofs
judge 'rows("^(?!link|latency|driver)") |= times(0.03)' 1 faulty dram.read '3% of'
assert_distrusted dram.read

# `show` and the page end with the verdict, and keep their exit status.
expect 0 "$RAFTER" show case.json
assert_matches <(tail -n 3 "$OUT") '^Verdict: faulty \(dram.read'
assert_contains a.html 'id="health"'
expect 0 "$RAFTER" show good.json
assert_matches <(tail -n 3 "$OUT") '^Verdict: healthy'
assert_equal "$(cat "$ERR")" ""

# A chip with no reference is unknown until it is given one.
judge '.device += {name: "Newcomer", vendor: "Acme"} | del(.device.architecture, .device.memory_bus_bits, .measurements[].limit)' \
    3 unknown dram 'does not know'
expect 3 "$RAFTER" health case.json --limit dram=3.4TB/s,fp32=67TFLOP/s
expect 0 "$RAFTER" health case.json --limit dram=3.4TB/s,fp32=67TFLOP/s,tensor.bf16=990TFLOP/s
expect 1 "$RAFTER" health case.json --limit dram=8TB/s
expect 3 "$RAFTER" health good.json --limit dram=30TB/s
expect 3 "$RAFTER" health case.json --limit dram=1TB/s
expect 3 "$RAFTER" health dram=10GB/s,fp32=20GFLOP/s
expect_refusal "absent.json" "$RAFTER" health absent.json
expect_refusal "--limit" "$RAFTER" health case.json --limit dram=fast
expect_refusal "--soak is for measuring" "$RAFTER" health case.json --soak 3
