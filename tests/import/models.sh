# Real traces of whole models, before and after a change, against step times that were taken with no profiler.
. "$SOURCE_ROOT/tests/support/lib.sh"
need jq
traces=$SOURCE_ROOT/tests/import/torch/models
terms='def near($wanted; $within): (. / $wanted - 1 | fabs) <= $within;
    def total(which; what): [.points[] | select(which) | what] | add;
    def milliseconds: .timeline | 1000 * (.kernel_seconds + .transfer_seconds + .idle_seconds);
    def promise($code): [.summary.changes[] | select(.code == $code) | 1000 * .saving_seconds] | add;
    def keeps($code; $saved): promise($code) | . >= $saved and . <= 3 * $saved;
    def finds($code): any(.points[].findings[]; .code == $code);'
place() { expect 0 "$RAFTER" place h100-sxm "$traces/$1.json.gz" --json "${@:2}"; }
holds() { assert_json "$OUT" "$terms $1"; }
assert_says() { assert_contains <(tr -s ' \n' ' ' <"$OUT") "$1"; }

# step NAME MILLISECONDS FIRST_ADVICE
step() {
    place "$1" -o "$1"
    holds "(milliseconds | near($2; 0.04)) and .timeline.steps == 1 and .summary.changes[0].code == \"$3\""
    holds '.summary | .counted_seconds > 0.95 * .seconds'
    holds '(.summary.seconds_by_kind | add) / .timeline.kernel_seconds | near(1; 0.005)'
    holds '.warnings | all(startswith("some kernels have unknown"))'
}

step llama 44.7 unfused
holds '(total(.kind == "product"; .flops) | near(12.086e12; 0.001)) and (total(.kind == "attention"; .flops) | near(0.963e12; 0.001))'
holds '.summary | (.flops | near(13.049e12; 0.002)) and .roof == "tensor.bf16" and (.seconds_by_kind.optimizer | near(5.01e-3; 0.01))'
holds '.summary.attainment * .ceilings["tensor.bf16"] | near(13.049e12 / 44.7e-3; 0.04)'
holds 'keeps("unfused"; 10.7) and (.summary.changes[0].advice | test("torch.compile"))'
holds 'keeps("unfused-optimizer"; 2.9) and (.summary.changes[1].advice | test("fused=True"))'
holds 'finds("explicit-mask") or finds("channels-first") | not'
expect 0 "$RAFTER" show llama
assert_matches <(tr -s ' \n' ' ' <"$OUT") 'Summary Step: 4.\.. ms Work a step: 13.1 TFLOP MFU: 3.% .* optimizer 5.01 ms 11% .*idle .* What would save'

step llama-fused 41.8 unfused
holds '[.points[] | select(.name | contains("_fused_adamw_")) | [.evidence.calls, .launches, any(.findings[]; .code | test("unfused"))]]
       == [[1, 15, false]]'
holds 'finds("unfused-optimizer") | not'
holds '[.points[] | select(.name | contains("_foreach_add_")) | .flops] == [null]' # of the step counters, whose sizes are not told

step llama-compiled 34.0 explicit-mask
holds 'keeps("explicit-mask"; 4.2) and (.summary.changes[0].advice | test("is_causal=True")) and keeps("unfused-optimizer"; 2.9)'
holds '[.points[] | select(.generated and .seconds / .launches > 15e-6) | .bytes.dram / .launches] | length > 10 and min > 1e7'
holds '[.points[] | select(.generated) | .findings[].advice | select(test("use torch.compile"))] == []'

step moe 33.7 unfused
holds '(total(.name | contains("_grouped_mm"); .flops) | near(4.948e12; 0.001)) and (total(.name | contains("_grouped_mm"); .seconds) | near(7.07e-3; 0.001))'

step resnet50 60.0 channels-first
holds 'total(.kind == "convolution"; .flops) | near(3.109e12; 0.001)'
holds '(total(true; .evidence.turning_seconds) | near(6.7e-3; 0.01)) and keeps("channels-first"; 60.0 - 34.6)'
holds '.summary.changes[0].advice | test("channels_last")'
step resnet50-channels-last 34.6 unfused
holds '(total(.kind == "convolution"; .flops) | near(3.109e12; 0.001)) and (finds("channels-first") | not)'
"$RAFTER" compare resnet50 resnet50-channels-last --json >"$OUT" 2>"$ERR" || true
holds '[.. | objects | select(.id? // "" | test("convolution")) | .change // empty] | any(near(200 / 336 - 1; 0.01)) and max < 1'

# Two tokens of the sixteen that take 137 ms, and 18.8 ms as a graph.
place decode-eager
holds '.summary.changes[0] | .code == "launch-bound" and (.advice | test("torch.cuda.graph"))'
holds '8 * promise("launch-bound") | . >= 137 - 18.8 and . < 137'
holds '(8 * milliseconds | near(137; 0.1)) and (finds("explicit-mask") | not)'
eager_flops=$(jq .summary.flops "$OUT")

place decode-graph
holds '(milliseconds | near(18.8; 0.06)) and (.summary | .counted_seconds == 0 and .flops == null and .least_seconds == null)'
holds 'any(.warnings[]; test("same step without graphs")) and all(.. | .advice? // empty; test("Replay") | not)'
place decode-graph --counts "$traces/decode-eager.json.gz"
holds "(.summary.flops | near(8 * $eager_flops; 1e-6)) and .summary.counted_seconds > 0.99 * .summary.seconds"
holds 'total(true; .launches) == 6752 and total(.name == "aten::mm 1x2048 2048x5632 bf16"; .evidence.calls) == 16 * 8 * 2'
place decode-graph --counts "$traces/llama.json.gz" # another step, with some of the same kernels
holds '.summary.flops == null'

# JAX is not told to use PyTorch's compiler.
expect 0 "$RAFTER" place h100-sxm "$traces/../jax.json.gz"
assert_lacks "$OUT" torch
assert_says "0.0% of the kernel time has counts"

# Four steps, in each of which communication runs beside a product for 1 ms, and CUPTI holds the host up for 2.
jq -n '{traceEvents: [range(4) | (10000 * .) as $t | {pid: 1, tid: 1, ph: "X", ts: $t} +
    ({cat: "user_annotation", name: "ProfilerStep#1", dur: 10000},
     ({cat: "cuda_runtime", name: "cudaLaunchKernel", dur: 1}, {cat: "kernel", name: "nvjet_a", dur: 4000}) + {args: {correlation: $t}},
     {cat: "kernel", name: "ncclDevKernel", ts: ($t + 3000), dur: 2000}, {cat: "overhead", ts: ($t + 5000), dur: 2000})]}' >overlap.json
expect 0 "$RAFTER" place h100-sxm overlap.json
assert_matches "$OUT" "Kernels hide 1(.00)? ms a step of one another"
assert_matches "$OUT" "idle for about 1.50? ms a step"
