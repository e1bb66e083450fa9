# Kernels from nvcc, counted in their one run. They really run, on the host, with and without their counters.
. "$SOURCE_ROOT/tests/trace/cuda_lib.sh"
PATH=$PATH:/usr/local/cuda/bin
need nvcc
source=$SOURCE_ROOT/tests/trace/played.cu
nvcc -arch=sm_90 -lineinfo -ptx "$source" -o played.ptx
line() { grep -n "// $1" "$source" | cut -d: -f1; }

# The program's results are those that it has with no tool.
trace_alike() {
    "${program[@]}" load played.ptx "$@" sum | grep ^sum >plain
    trace 0 load played.ptx "$@" sum
    assert_equal "$(grep ^sum "$ERR" | sort -u)" "$(cat plain)"
}

options=(-o placed)
trace_alike run gather 1 2 64 10 1000 run banks 1 2 32 3 1000 run divides 1 1 32 20 1000 run sines 1 1 32 20 1000 \
    run divergent 1 1 64 100 1000 run integers 1 1 32 200 1000 run contended 1 4 64 1 1000 \
    run local_array 1 1 32 64 1000 run calls 1 1 40 0 1000 run unrolled 1 1 32 0 1000
assert_runs 1
assert_valid_record placed/result.json
assert_kernel gather ".flops == 128 * 20 and (.bytes.dram | near(128 * 36)) and .evidence.sector_use == 32 / 144
    and (.lines[] | select(.line == $(line strided)) | .requests == 4 and .evidence.sector_use == 1 / 8 and (.text | test(\"^    float v\")))
    and (.lines[] | select(.line == $(line arithmetic)) | .flops == 128 * 20)
    and ([.lines[].line] | . == [range(min; max + 1)]) and all(.lines[]; .file == \"$source\")"
assert_kernel banks ".lines[] | select(.line == $(line conflicts)) | .evidence.bank_ways == 32"
assert_kernel divides '.flops == 32 * 40 and .precision == "fp64" and .evidence.fp64_slots == 32 * 20 * 9'
assert_kernel sines '.evidence.special_slots == 32 * 20'
assert_kernel divergent '.flops == 2 * 200 and .evidence.fp32_slots == 64 * 100 and .evidence.idle_slots / .evidence.issue_slots > 0.9'
assert_kernel integers '.precision == "int32" and .flops >= 32 * 400 and .evidence.multiply_slots >= 32 * 200'
assert_kernel contended ".evidence.atomics == 256 and .bytes.dram == 64 and ([.lines[] | select(.evidence.atomics).line] == [$(line atomic)])"
assert_kernel local_array '.evidence.spill_traffic_bytes == 32 * 65 * 4'
assert_kernel calls '.flops == 80'
assert_kernel unrolled ".flops == 32 * 131 and (.lines[] | select(.line == $(line 'last request')) | .evidence.sector_use == 8 / 36)"
assert_contains placed/report.html "// arithmetic &lt;b&gt;"
options=()

# A copy that runs in its kernel's place shares its variables and constants, and takes a like launch's time.
repeats=(set rounds 5 run tickets 12 1 32 1 2000 set rounds 9 run tickets 12 1 32 2 3000)
trace_alike "${repeats[@]}"
assert_kernel tickets '.launches == 24 and .flops == 12 * 64 * (5 + 9) and (.seconds - 60e-6 | fabs) < 1e-12 and .evidence.registers == 64'
assert_json "$OUT" '.points[0].evidence.flops_error == 0 and .timeline.transfer_seconds == 0 and .timeline.idle_seconds < 25e-6'
STAND_IN_FAULT=launch trace_alike "${repeats[@]}"
assert_kernel tickets '.launches == 24 and .flops == null'

# Launched once, it needs a second run.
once=(set rounds 5 run tickets 1 1 32 1 2000 run gather 1 1 32 1 1000)
trace_alike "${once[@]}"
assert_kernel tickets '.flops == null'
assert_contains "$ERR" "depends on what it writes"
options=(--twice)
trace_alike "${once[@]}"
assert_kernel tickets '.flops == 320 and (.lines | length) > 2'
options=()

# Work that differs with the data, in launches that were not counted, gives a range and no finding.
trace 0 load played.ptx set rounds 5 run tickets 15 1 32 1 10000 set rounds 500 run tickets 3 1 32 1 900000
assert_kernel tickets '.flops + .evidence.flops_error > 64 * (75 + 1500) * 0.5 and [.findings[].code] == ["unexplained"] and .least_seconds == null'
assert_json "$OUT" '.summary | .least_seconds == null and .counted_seconds == 0'

# Nor does one replaced launch show that its work is that of the launch whose time it takes.
trace 0 load played.ptx set rounds 5 run tickets 1 1 32 1 10000 set rounds 500 run tickets 1 1 32 1 900000
assert_kernel tickets '.evidence.flops_error >= .flops and [.findings[].code] == ["unexplained"]'

# The host's memory is no DRAM. Data that stays in L2 is none either, after its first launch.
trace 0 load played.ptx run-pinned sines 1 2 64 1 1000 run divides 4 2 64 1 1000
assert_kernel sines '.evidence.host_bytes == 1024 and .bytes.dram == 0'
assert_kernel divides '(.bytes.dram | near(1024)) and (.bytes.l2 | near(4096)) and .counted == "estimated"'
# Other integers may lead to other data, unless its buffers are so small that L2 holds all of them.
trace 0 load played.ptx run divides 1 2 64 1 1000 run divides 1 2 64 2 1000
assert_kernel divides '.evidence.cached_bytes == 0'
STAND_IN_FAULT=small-buffers trace 0 load played.ptx run divides 1 2 64 1 1000 run divides 1 2 64 2 1000
assert_kernel divides '.evidence.cached_bytes | near(1024)'
STAND_IN_FAULT=small-cache trace 0 load played.ptx run divides 4 4 128 1 1000
assert_kernel divides '(.bytes.dram | near(4 * 4096)) and .counted == "compulsory"'

# Machine code with line information holds its PTX, as Triton's does.
nvcc -arch=sm_90 -lineinfo -cubin played.ptx -o played.cubin
expect 0 "$BUILD_ROOT/tests/trace/instrument_tool" copy 90 played.cubin gather
cp "$OUT" copy.ptx
expect 0 ptxas -arch=sm_90 copy.ptx -o copy.cubin
