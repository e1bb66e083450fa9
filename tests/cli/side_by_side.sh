# Several results in one table, as bars and as curves.
. "$SOURCE_ROOT/tests/support/lib.sh"
need jq

# board FILE FILTER: a small result, with the jq FILTER applied. `row(ID)` selects a measurement.
board() {
    jq -n 'def row($id): .measurements[] | select(.id == $id);
        def ok($id; $unit; $value): {$id, $unit, $value, status: "ok", clock_hz: 1e9, method: {revision: 1, size: 100}};
        {format: "rafter-result", version: 1, complete: true,
         device: {name: "Orin", compute_units: 10, power_mode: "15W", vendor: "NVIDIA"},
         measurements: [ok("dram.read"; "B/s"; 100e9), ok("l2.read"; "B/s"; 400e9), ok("fp32.fma"; "FLOP/s"; 2e12),
                        ok("latency.l2"; "s"; 2e-7) + {cycles: 200}, ok("vecadd"; "FLOP/s"; 8e9),
                        ok("fp32.fma.sustained"; "FLOP/s"; 1.5e12) + {power_w: 15}],
         soaks: [{id: "fp32.fma", unit: "FLOP/s", seconds: 5, burst: 2e12, sustained: 1.5e12, joules_per_unit: 1e-11}],
         caches: [{level: "l1", bytes: 65536}, {level: "l2", bytes: 2097152}],
         curves: [{name: "latency", x_unit: "B", y_unit: "s",
                   series: [{name: "chase", samples: [[4096, 2e-8], [1048576, 2e-7], [67108864, 6e-7]]}]},
                  {name: "bandwidth", x_unit: "B", y_unit: "B/s",
                   series: [{name: "read", samples: [[4096, 2e12], [1048576, 4e11], [67108864, 1e11]]}]}]} | '"$2" >"$1"
}
board a.json .
board b.json '.device.power_mode = "MAXN" | .caches[1].bytes *= 2 | row("dram.read").value *= 1.5 |
    row("fp32.fma") += {value: 4e12, clock_hz: 2e9} | row("latency.l2") += {value: 1.25e-7, cycles: 250} |
    row("fp32.fma.sustained") += {value: 3e12, power_w: 60} | .soaks[0].joules_per_unit = 2e-11'
board c.json 'row("fp32.fma").lower_bound = true | row("vecadd").method.size = 50 | del(row("latency.l2")) |
    row("dram.read") |= {id, unit, status: "failed", reason: "wrong"} | .warnings = ["the fan is off"]'

expect 0 "$RAFTER" show a.json b.json --legend slow,fast
assert_matches "$OUT" '^Measurement +A: slow +B: fast +B/A$'
assert_matches "$OUT" '^Power mode +15W +MAXN$'
assert_matches "$OUT" '^L2 +2 MiB +4 MiB$'
assert_lacks "$OUT" 'Compute units'
for line in 'dram.read +100 GB/s +150 GB/s +1.50x' 'fp32.fma +1.5 TFLOP/s +3 TFLOP/s +2.00x' 'fp32.fma +15 W +60 W +4.00x' \
    'fp32.fma +100 GFLOP/J +50 GFLOP/J +0.50x' 'fp32.fma +200 FLOP/clock +200 FLOP/clock +1.00x' \
    'latency.l2 +200 cycles +250 cycles +1.25x' 'l2.read +40 B/clock +40 B/clock +1.00x'; do
    assert_matches "$OUT" "^$line\$"
done
assert_equal "$(grep -c '^dram.read' "$OUT")" 1 # DRAM has a clock of its own

# What is not a plain figure never looks like one.
expect 0 "$RAFTER" show a.json c.json --legend one,two
for line in 'dram.read +100 GB/s +failed' 'fp32.fma +2 TFLOP/s +≥ 2 TFLOP/s +≥ 1.00x' 'latency.l2 +200 ns +–' \
    'vecadd .* \* 1.00x' '\* Not like for like.*'; do
    assert_matches "$OUT" "^$line\$"
done
assert_contains "$ERR" 'two: the fan is off'
expect 0 "$RAFTER" show c.json a.json
assert_matches "$OUT" '^fp32.fma +≥ 2 TFLOP/s +2 TFLOP/s +≤ 1.00x$'
board old.json '.device += {backend: "cuda", architecture: "sm_90"}'
jq '(.measurements[] | select(.id == "l2.read")).method.revision = 2' old.json >new.json
expect 0 "$RAFTER" show old.json new.json
assert_matches "$OUT" '^l2.read +400 GB/s +400 GB/s +\* 1.00x$'

board bound.json 'row("fp32.fma.sustained") += {lower_bound: true, power_w: 30} | row("vecadd").id = "tensor.fp16.acc16.constant"'
expect 0 "$RAFTER" show a.json bound.json a.json a.json
assert_matches "$OUT" '^fp32.fma +15 W +30 W +2.00x '
assert_matches "$OUT" '^tensor.fp16.acc16.constant '

# Eight results keep a column each, whatever their names.
expect 0 "$RAFTER" show a.json{,,,,,,} b.json --legend "$(printf 'a very long name for one result%s' , , , , , , , '')"
assert_matches "$OUT" '^dram.read +100 GB/s( +100 GB/s +1.00x){6} +150 GB/s +1.50x$'
assert_contains "$OUT" 'H: a very long name for one result'
expect_refusal 'at most 8' "$RAFTER" show a.json{,,,,,,,,}
expect_refusal 'take one result' "$RAFTER" show a.json b.json --json

expect 0 "$RAFTER" show a.json b.json --csv --legend '=1+1,fast'
for line in "id,unit,\"?'=1\\+1\"?,fast" 'dram.read,B/s,100000000000,150000000000' 'fp32.fma.sustained,W,15,60' \
    'fp32.fma,FLOP/clock,200,200' 'latency.l2,cycles,200,250'; do
    assert_matches "$OUT" "^$line\$"
done
expect 0 "$RAFTER" show a.json b.json --csv --curve latency --legend slow,fast
assert_equal "$(sed -n '1p;3p;$p' "$OUT")" $'result,series,x,x_unit,y,y_unit\nslow,chase,1048576,B,2e-07,s\nfast,chase,67108864,B,6e-07,s'
expect_refusal 'needs --csv' "$RAFTER" show a.json --curve latency
expect_refusal 'choose from latency, bandwidth' "$RAFTER" show a.json --csv --curve speed

# One result gives the same figures.
expect 0 "$RAFTER" show a.json
assert_matches "$OUT" '^fp32.fma .* 200 FLOP/clk'
assert_matches "$OUT" '^fp32.fma .* -25.0% .*15 W +100 GFLOP/J$'

expect 0 "$RAFTER" report a.json b.json --legend '<b>slow,fast' -o both.html
for text in 'id="side-by-side"' '>150 GB/s (1.50x)<' '>50 GFLOP/J<' 'A: &lt;b&gt;slow'; do assert_contains both.html "$text"; done
assert_lacks both.html '<b>slow'

# Bars of one group share a scale that starts at zero.
expect 0 "$RAFTER" plot a.json b.json --bars 'dram.*,l2.read,latency.*' --cycles -o bars.svg
assert_equal "$(sed -n 's/.*<rect x=.* width="\([0-9.]*\)".*/\1/p' bars.svg | jq -sc 'max as $most | map(. / $most * 1000 | round)')" \
    '[250,375,1000,1000,800,1000]'
for text in '>250 cycles (1.25x)<' 'lower is better'; do assert_contains bars.svg "$text"; done
expect 0 "$RAFTER" plot a.json c.json --bars all
for text in █ failed 'not measured' '≥ 2 TFLOP/s (≥ 1.00x)' 'Not like for like'; do assert_contains "$OUT" "$text"; done
expect_refusal "no measurement matches 'drum.*'; choose from dram.read" "$RAFTER" plot a.json --bars 'l2.*,drum.*'
expect_refusal 'no measurement to draw' "$RAFTER" plot a.json --bars none
expect_refusal 'only one of' "$RAFTER" plot a.json --bars all --curve latency

# A curve's ranges are in its own units, and an overlay keeps the caches' marks.
ticks() { grep -o 'class="tick"[^>]*"end">[^<]*' "$1" | cut -d'>' -f2 | sed -n '1p;$p' | paste -sd ' '; }
expect 0 "$RAFTER" plot a.json b.json --curve latency --y-range 10ns:500ns --x-range 16KiB: -o ranged.svg
assert_equal "$(ticks ranged.svg)" '10 500'
assert_equal "$(grep -c 'class="mark' ranged.svg)" 4 # the legend's two, and each result's sample at 1 MiB
assert_equal "$(grep -oE 'L[12]: [0-9]+ .iB' ranged.svg | paste -sd ,)" 'L1: 64 KiB,L2: 2 MiB,L2: 4 MiB'
expect 0 "$RAFTER" plot b.json --curve latency --cycles --y-range 1100:1300 -o cycles.svg
assert_contains cycles.svg '(cycles)'
assert_equal "$(grep -c 'class="mark' cycles.svg)" 1 # 600 ns at 2 GHz
expect_refusal 'needs a unit, as in 10ns' "$RAFTER" plot a.json --curve latency --y-range 10:500
expect_refusal 'not a quantity in s' "$RAFTER" plot a.json --curve latency --y-range 1GB/s:
expect_refusal 'above its start' "$RAFTER" plot a.json --curve latency --x-range 1MiB:1KiB
expect_refusal 'takes no range' "$RAFTER" plot a.json --curve soak --x-range 1s:2s
expect_refusal '--cycles is for latencies' "$RAFTER" plot a.json --cycles
expect_refusal '--cycles is for latencies' "$RAFTER" plot a.json --curve bandwidth --cycles
expect_refusal "'two' has none" "$RAFTER" plot a.json c.json --legend one,two --curve latency --cycles

# No figure shows L2 serving more than it can.
board merged.json '.curves[1].series[0].samples[1][1] = 1e12'
expect 0 "$RAFTER" plot merged.json --curve bandwidth -o merged.svg
assert_contains merged.svg 'requests were merged'
assert_equal "$(grep -c 'class="mark' merged.svg)" 2
expect 0 "$RAFTER" plot a.json --curve bandwidth
assert_lacks "$OUT" merged
