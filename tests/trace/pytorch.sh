# The one command on unmodified scripts: real PyTorch on the CPU gives the operators, and the stand-in the kernels.
. "$SOURCE_ROOT/tests/trace/python_lib.sh"
"$python" -c 'import importlib.util as u; assert u.find_spec("torch")' 2>/dev/null || skip "PyTorch is not installed"
run() {
    profile "$SOURCE_ROOT/tests/trace/torch_script.py" "$@"
    assert_contains "$ERR" ended
}
first=$((2 * 8 * 32 * 64)) second=$((2 * 8 * 64 * 16))

# Five products and two updates a step, whose gaps lose what tracing adds to them. The first calls of the model are not the steady part.
run infer=8 train=10 thread
holds ".timeline.steps == 2 and (.summary.flops | near(2 * (2 * $first + 3 * $second + 32 * 64 + 64 * 16)))"
holds "point(\"aten::mm 8x32 32x64 fp32\") | .flops == 2 * $first and .launches == 2 and .counted_by == \"shapes\""
holds 'all(.points[]; .name != "autotuning") and uncounted("of_other_thread") and (.summary.seconds_by_kind.optimizer | near(20e-6))'
holds '(.timeline.idle_seconds | near(2 * (5 * 4e-6 + 7e-6))) and (.summary.changes[] | select(.code == "launch-bound") | .saving_seconds | near(54e-6))'
holds '.source | .pytorch and (.kept | test("2 steps, from call 4"))'

# A recorded step holds an evaluation too, and one step in four waits 40 ms for its data.
# The optimizer calls the model, which was validated first.
run infer=2 train=77 loader evaluate closure
holds '.timeline.steps == 1 and ([.points[].launches] | add) == 7 and (.summary.seconds_by_kind.optimizer | near(10e-6))'
holds '.summary.changes[0] | .code == "host-bound" and (.saving_seconds | near(7 * 40e-3 / 31))'

# Too few steps to record. The model's calls before them do not take their place.
run infer=8 train=3
holds '.timeline.steps == null'
assert_contains "$ERR" "let it run six steps or more"

# Inference: the later recording holds, and the wait for the device is named.
run infer=45 wait
holds "[.points[].name] | sort == [\"aten::mm 4x32 32x64 fp32\", \"aten::mm 4x64 64x16 fp32\"]"
holds '.timeline | .steps == 2 and (.idle_seconds | near(2 * 503e-6))'
holds 'any(.summary.changes[]; .code == "synchronization" and (.advice | test("item")))'

# A graph's kernels never ran eagerly. The script ends in the middle of a recording.
run replay=5
holds ".timeline.steps == 2 and .summary.flops == 2 * ($first + $second) and all(.points[]; .evidence.replayed_seconds == .seconds)"

# A whole step of training is captured after an eager warm-up.
run train=11 replay=8 training
holds '.timeline.steps == 2 and (.summary.seconds_by_kind.optimizer | near(20e-6)) and all(.points[]; .evidence.replayed_seconds == .seconds)'

# The script's threads, forks and own profiler are not disturbed.
run serve=4 infer=4 fork=1 infer=37 profile=3
holds '.timeline.steps == 1 and .summary.counted_seconds == .summary.seconds'

# Where the join does not add up, the steps and times stand, and the counts are unknown.
for fault in "skew=30000:on the same clock" "refuse=1:cannot record PyTorch's operators"; do
    run "${fault%%:*}" train=10
    assert_contains "$ERR" "${fault#*:}"
    holds '.summary.flops == null and uncounted("nvjet_gemm") and .timeline.steps == 9 and all(.points[]; .name != "autotuning")'
done
