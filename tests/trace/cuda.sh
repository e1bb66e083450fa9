# Traces a CUDA program, with a stand-in for the driver, CUPTI and cuBLAS. Its kernel takes a nanosecond a FLOP.
. "$SOURCE_ROOT/tests/trace/cuda_lib.sh"
assert_scale() { assert_kernel 'scale(float*, int)' "$1"; }

# One run. Its copies with counters, and their compiling, are in no time.
trace 0 launch 5 20000 copy launch 5 20000 run no_ptx 1 1000 256 0 1000
assert_scale '.launches == 10 and .flops == 200000 and (.seconds - 2e-4 | fabs) < 1e-12 and .counted_by == "instrumented"
              and (.bytes.dram + .evidence.cached_bytes | near(10 * 2 * 50 * 32)) and .evidence.flops_error == 0'
assert_kernel no_ptx '.seconds > 0 and .flops == null and .bytes.dram == null and .counted_by == null
                      and (.evidence | .registers == 64 and .groups == 1000 and .group_size == 256 and .occupancy == 0.5)'
assert_json "$OUT" '.timeline | (.transfer_seconds - 5e-5 | fabs) < 1e-9 and .idle_seconds < 11e-6 and (.kernel_seconds - 201e-6 | fabs) < 1e-9'
assert_contains "$ERR" "no_ptx: counts are unknown"
assert_contains "$ERR" "nvcc -arch=sm_90"
assert_runs 1

# A kernel that is launched once, with its work from a pipe.
trace 0 ask < <(echo 70)
assert_scale '.flops == 7000'
assert_runs 1

# One shape with two amounts of work, late in the run; and launches from a graph, which take those counts.
trace 0 launch 50 2000 launch 7 40000 capture launch 2 2000 replay 3
assert_scale '.launches == 63 and .flops == 56 * 2000 + 7 * 40000 and .evidence.flops_error == 0'

# Set-up and the last copy are no kernel's fault. A copy in the loop is, but it is not its first finding.
trace 0 copy launch 3 1000 copy
assert_scale 'all(.findings[]; .code != "transfer-bound")'
assert_json "$OUT" 'all(.summary.changes[]; .code != "transfer-bound" and .code != "host-bound")'
trace 0 launch 1 1000 copy launch 1 1000 copy launch 1 1000
assert_scale '[.findings[].code] | index("transfer-bound") > 0'

# Only a second run can count a kernel that runs in a graph alone, and only if it does the same.
graph=(capture launch 2 2000 replay 3)
trace 0 "${graph[@]}"
assert_scale '.launches == 6 and .flops == null'
assert_contains "$ERR" "with --twice"
assert_runs 1
options=(--twice)
trace 0 "${graph[@]}"
assert_scale '.flops == 12000'
assert_runs 2
trace 0 launch 2 1000 library
assert_runs 1 # nothing was left that it could count
for fault in "swap:did not load its PTX" "compile:refuses its PTX" "memory:no room" "result:ended with status 5, and the first with 0"; do
    STAND_IN_FAULT=${fault%%:*} trace 0 "${graph[@]}"
    assert_scale '.launches == 6 and .seconds > 0 and .flops == null and .bytes.dram == null'
    assert_contains "$ERR" "${fault#*:}"
done
STAND_IN_FAULT=full trace 0 ask < <(echo 70)
assert_scale '.flops == null'
assert_contains "$ERR" "with other arguments"
echo 70 >input
STAND_IN_FAULT=full trace 0 ask <input
assert_scale '.flops == 7000'
options=()

# Whatever goes wrong with a copy, the times stand and the counts are unknown.
for fault in "compile:refuses its PTX" "memory:no room" "full:too little memory" "threads:does not fit" \
    "launch:counts are unknown" "late:took over 10 s"; do
    STAND_IN_FAULT=${fault%%:*} trace 0 launch 2 1000
    assert_scale '.launches == 2 and (.seconds - 2e-6 | fabs) < 1e-12 and .flops == null and .bytes.dram == null'
    assert_contains "$ERR" "${fault#*:}"
done
STAND_IN_FAULT=watchdog trace 0 launch 1 1000
assert_contains "$ERR" "took over 1 s"
STAND_IN_FAULT=registers trace 0 launch 2 1000
assert_scale '.flops == 2000'

# No copy is loaded while a kernel may be waiting for the program, since the load would wait for that kernel.
trace 0 library hold launch 1 1000
assert_scale '.flops == null'
assert_contains "$ERR" "might have waited for it"
trace 0 library hold launch 1 1000 release launch 1 1000
assert_scale '.flops == 2000'
trace 0 cuStreamAddCallback hold cuStreamDestroy_v2 launch 1 1000
assert_contains "$ERR" "might have waited for it"

# The page faults of managed memory are the first launch's own.
STAND_IN_FAULT=managed trace 0 launch 1 1000
assert_contains "$ERR" "page faults"
STAND_IN_FAULT=managed trace 0 launch 2 1000
assert_scale '.flops == 2000'

# The host's own gaps stay, also before a launch that is counted. So does what runs beside a copy.
trace 0 launch 1 1000 idle 100000000 launch 1 1000 idle 100000000 launch 1 1000
assert_json "$OUT" '.timeline.idle_seconds | . > 0.15 and . < 0.201'
trace 0 library launch 1 100000 idle -3000000 library idle 3000000 library
assert_json "$OUT" '.timeline | .idle_seconds < 1e-5 and .kernel_seconds < 104e-6'

# However a process ends, its launches are kept, or the exit status says that they are not.
for ending in "exec true" execle _Exit quick_exit "exec /absent launch 0 100"; do
    trace 0 launch 3 1000 $ending
    assert_scale '.launches == 3 and .flops == 3000'
done
STAND_IN_FAULT=signal trace 0 library launch 1 1000 # its handler calls exit, within Rafter's call of the driver
assert_kernel no_ptx '.launches == 1'
trace 0 launch 1 1000 exec /absent launch 2 1000
assert_scale '.launches == 3'
expect 3 "$RAFTER" profile h100-sxm --json -- sh -c '"$@"; exit 0' sh "${program[@]}" launch 3 1000 kill
assert_json "$OUT" '.complete == false'
assert_contains "$ERR" "was killed"

# A kernel's fault is named, though the program never looks for one and exits 0.
trace 2 run out_of_bounds 1 1 32 0 1000 launch 2 1000
assert_contains "$ERR" "CUDA error 700 (an illegal address)"
trace 3 launch 2 1000 run out_of_bounds 1 1 32 0 1000 launch 2 1000
assert_scale '.launches == 2'
assert_contains "$ERR" "CUDA error 700"

# A batch's lists are read, unless the device is busy. In 0.4 ms DRAM can then have moved one A, and not 64 of them.
trace 0 batch 4096 4096 64
assert_kernel batched_sgemm '.bytes.dram == 4 * (2 * 4096 * 4096 + 2 * 64 * 4096 * 8) and .counted == "compulsory"'
trace 0 library hold batch 4096 4096 64 release
assert_kernel batched_sgemm '.flops == 2 * 4096 * 4096 * 8 * 64 and .bytes.dram == 4 * (4096 * 4096 + 2 * 64 * 4096 * 8)'
trace 0 batch 16 4096 2
assert_kernel batched_sgemm '.bytes.dram == 2 * 4 * (16 * 4096 + 4096 * 8 + 16 * 8) and .counted == "bound"'

trace 0 gemm 50 0 gemm 50 1 capture gemm 50 0 replay 2 gemm 400 0
assert_kernel sgemm '.launches == 4 and .flops == 4e6 and .bytes.dram == 4 * 80000 + 40000 and .counted_by == "shapes"
                     and .library and .precision == "fp32"'
assert_kernel split_sgemm '.flops == 6e6'
assert_kernel sum_splits '.flops == 2e6'
trace 0 capture gemm 50 0 gemm 60 0 replay 1 # which of the graph's kernels is which cannot be told
assert_kernel sgemm '.launches == 2 and .flops == null'

steps=(copy launch 1 1000 push step launch 2 5000 push inner launch 4 5000 pop pop cuProfilerStart launch 8 4000
    cuProfilerStop launch 16 1000)
options=(--range step)
trace 0 "${steps[@]}"
assert_scale '.launches == 6 and .flops == 30000'
assert_json "$OUT" '.timeline.transfer_seconds == 0'
options=(--by-range)
trace 0 "${steps[@]}" library
assert_json "$OUT" '[.points[] | [.name, .launches]] ==
                    [["(no range)", 25], ["inner", 4], ["step", 2], ["(no range) (not counted)", 1]]'
assert_json "$OUT" '[.points[].counted_by] == ["instrumented", "instrumented", "instrumented", null]'
# A range's counts may come from several sources, in any order.
printf 'name,flops,bytes\nno_ptx,7,8\n' >library.csv
options=(--by-range --counts library.csv)
trace 0 push first launch 1 1000 gemm 50 0 pop push second gemm 50 0 library launch 1 1000 pop push third gemm 50 0 pop
assert_kernel first '.flops == 1001000 and .counted_by == "mixed" and .counted == "compulsory"'
assert_kernel second '.flops == 1001007 and .counted_by == "mixed" and .counted == "declared"'
assert_kernel third '.counted_by == "shapes"'
# Stating a kernel's work does not move it to the chip of the roofs.
jq '.device.name = "NVIDIA L4"' "$SOURCE_ROOT/results/boards/h100-sxm/result.json" >other.json
expect 0 "$RAFTER" profile other.json --counts library.csv --json -- "${program[@]}" library
assert_kernel no_ptx '.counted_by == "declared" and .other_chip'
printf 'name,flops,bytes,dtype\nno_ptx,7,8,bf16\n' >typed.csv
options=(--counts typed.csv)
trace 0 library
assert_kernel no_ptx '.precision == "tensor.bf16"'
printf 'name,GFLOP/s,GB/s\nno_ptx,7,8\n' >rates.csv
expect_refusal "'no_ptx' has only rates" "$RAFTER" profile h100-sxm --counts rates.csv -- "${program[@]}" library
options=(--wait-for-start)
trace 0 "${steps[@]}"
assert_scale '.launches == 8 and .flops == 32000'
options=(--range absent)
trace 2 "${steps[@]}"
assert_contains "$ERR" "none is left"
options=(--no-count)
trace 0 launch 1 1000 run many 20000 1 32 0 1000 # more than one of CUPTI's buffers
assert_kernel many '.launches == 20000'
assert_scale '.flops == null'

# CUPTI delays each of these 455 waves. That is allowed for, unless DRAM hides it.
trace 0 run waves 1 240000 256 0 300000
assert_kernel waves '.seconds | near(300e-6)'
assert_contains "$ERR" "waves: times may be over 5% too long"
for case in 1e6:275e-6 7.7e8:287e-6 8.6e8:300e-6; do
    printf 'name,flops,bytes\nwaves,1,%s\n' "${case%:*}" >waves.csv
    options=(--counts waves.csv)
    trace 0 run waves 1 240000 256 0 300000
    assert_kernel waves ".seconds | near(${case#*:})"
done

# Nor is it made faster than the chip starts work-groups.
printf 'name,flops,bytes\nwaves,1,1e6\n' >waves.csv
trace 0 run waves 1 490000 256 0 300000
assert_kernel waves '.seconds | near(294e-6)'

# Copies between small kernels that set a program up are not held against its main kernel.
options=()
trace 0 run fill 1 1 32 0 1000 copy run fill 1 1 32 0 1000 copy run fill 1 1 32 0 1000 launch 5 20000
assert_scale '.evidence.transfer_seconds == 0'
cp "$OUT" set-up.json
expect 0 "$RAFTER" show set-up.json
assert_contains "$OUT" "of the time goes to set-up"

# A gap in which the host was late loses what CUPTI adds to a launch.
options=(--no-count)
trace 0 launch 1 1000 idle 20000 launch 1 1000
assert_json "$OUT" '(.timeline.idle_seconds - (21e-6 - 1.4e-6) | fabs) < 1e-9'

# Names that differ only far in keep what differs.
long=a_kernel_with_a_long_name_of_its_own
trace 0 run "$long<float, 1, 2, 16, 3, 4, 5, 6, 7, 8>" 1 1 32 0 1000 run "$long<float, 1, 2, 32, 3, 4, 5, 6, 7, 8>" 1 1 32 0 1000
cp "$OUT" names.json
expect 0 "$RAFTER" show names.json
assert_matches "$OUT" '^a_kernel.*…32, 3'

options=(--by-shape)
trace 0 run copy 2 10 32 0 1000 run copy 3 20 32 0 1000
assert_json "$OUT" '[.points[] | [.name, .launches]] == [["copy (grid 20×1×1)", 3], ["copy (grid 10×1×1)", 2]]'

printf 'name,flops,bytes\n"scale(float*, int)",7,1\nscale,9,1\n' >counts.csv # the row with more of the name wins
options=(--no-count --counts counts.csv)
trace 0 launch 2 1000
assert_scale '.flops == 14'
options=()

ulimit -c 0
trace 1 launch 3 1000 crash
assert_scale '.launches == 3 and .flops == 3000'

# The CUPTI that was installed with Rafter is found. A library with none of its calls hides the machine's.
wheel=venv/lib/python3.12/site-packages/nvidia/cu13/lib
mkdir -p venv/bin $wheel hidden
cp "$RAFTER" venv/bin/
cp -P lib/libcupti.so.13 $wheel
for name in libcupti.so{,.12,.13}; do ln -s "$BUILD_ROOT/tests/faults/libstand-in-nvrtc.so" "hidden/$name"; done
CUDA_HOME=$SCRATCH/none expect 0 venv/bin/rafter profile h100-sxm --method trace --json -- \
    "${program[@]/LD_LIBRARY_PATH=/LD_LIBRARY_PATH=$SCRATCH/hidden:}" launch 2 1000
assert_scale '.launches == 2 and .flops == 2000'

# Nsight Compute runs only when it is asked for.
mkdir bin
ln -s "$SOURCE_ROOT/tests/import/stand-in-ncu" bin/ncu
echo "==ERROR== ERR_NVGPUCTRPERM - The user does not have permission" >log
export PATH=$SCRATCH/bin:$PATH NCU_LOG=$SCRATCH/log
trace 0 launch 1 1000
[[ ! -e arguments ]] || fail "ncu was run"
expect_refusal NVreg_RestrictProfilingToAdminUsers "$RAFTER" profile h100-sxm --method counters --range 'a/b' --wait-for-start -- true
assert_contains <(paste -sd' ' arguments) '--profile-from-start off --nvtx --nvtx-include a\/b --nvtx-include a\/b/'
