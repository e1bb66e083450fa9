# Traces an OpenCL program on PoCL: through a layer, and by preloading where the loader has no layers.
. "$SOURCE_ROOT/tests/support/pocl.sh"
need cc
roofs=dram=10GB/s,fp32=50GFLOP/s
mkdir old tmp
export TMPDIR=$SCRATCH/tmp
cc -D_GNU_SOURCE "$SOURCE_ROOT/tests/trace/opencl_program.c" -l:libOpenCL.so.1 -o program
cc -shared -fPIC -I "$SOURCE_ROOT" "$SOURCE_ROOT/tests/trace/plain_loader.c" -ldl -o old/libOpenCL.so.1
trace() { expect "$1" "$RAFTER" profile $roofs --method trace --json "${@:2}"; }
assert_kernel() { assert_json "$OUT" "[.points[] | select(.name == \"$1\")] | length == 1 and (.[0] | $2)"; }

# 65536 threads do 5 steps of 2 FLOPs, between two buffers of 256 KiB. swap has one of them twice.
assert_placed() {
    assert_kernel scale ".launches == $1 and .flops == $1 * 655360 and .bytes.dram == $1 * 524288 and .seconds > 0
                         and .counted_by == \"buffers\" and .counted == \"bound\" and .roof == \"dram\""
    assert_kernel swap '.flops == null and .bytes.dram == .launches * 262144 and .evidence.groups == 1024'
    assert_json "$OUT" '.timeline.kernel_seconds > 0 and .timeline.transfer_seconds > 0'
}

trace 0 -o placed -- ./program
assert_placed 3
assert_contains "$ERR" "swap: counts are unknown; state them with --counts"
assert_equal "$(grep -c '^right' "$ERR")" 1
assert_valid_record placed/result.json
trace 0 -- env -u LD_PRELOAD ./program 2
assert_placed 2
trace 0 -- env LD_LIBRARY_PATH=old DRIVER="$(cat "$OCL_ICD_VENDORS")" ./program 4
assert_placed 4
# That loader really has no layers.
trace 2 -- env -u LD_PRELOAD LD_LIBRARY_PATH=old DRIVER="$(cat "$OCL_ICD_VENDORS")" ./program
assert_contains "$ERR" "launched no CUDA or OpenCL kernel"

# Where the driver is NVIDIA's, a copy with counters gives the counts.
cc -D_GNU_SOURCE -shared -fPIC -I "$SOURCE_ROOT" "$SOURCE_ROOT/tests/trace/played_opencl.c" -l:libOpenCL.so.1 -ldl -o played.so
# shellcheck disable=SC2016 # the program's shell expands it
trace 0 -- sh -c 'OPENCL_LAYERS= LD_PRELOAD=$LD_PRELOAD:./played.so ./program 5'
assert_kernel scale '.launches == 5 and .flops == 5 * 65536 and .counted_by == "instrumented"'
assert_contains "$ERR" "swap: counts are unknown: its PTX has no such kernel"

trace 0 -- sh -c 'cd / && "$0" 1 fork & "$0" 5 _exit; wait' "$PWD/program"
assert_placed 6
assert_lacks "$ERR" "may be missing"
ulimit -c 0
trace 1 -- ./program 7 abort
assert_placed 7

: >"$ERR" # or the wait below could see the run before
"$RAFTER" profile $roofs --method trace --json -- ./program 8 hang >"$OUT" 2>"$ERR" &
until grep -q '^right' "$ERR" || ! kill -0 $!; do sleep 0.05; done
kill -TERM $!
wait $! && fail "an interrupted run must not exit 0"
assert_placed 8
# A program that takes the signal and exits 0 was cut short all the same.
# shellcheck disable=SC2016 # the program's shell expands it
trace 1 -- sh -c 'trap "exit 0" TERM; ./program; kill -TERM $PPID; while :; do sleep 0.1; done'
assert_json "$OUT" '.complete == false'

printf 'name,flops,bytes,precision\nswap,1000,2 MB,fp64\n' >counts.csv
trace 0 --counts counts.csv -k 'sw|none' -- ./program
assert_kernel swap '.flops == 1000 and .bytes.dram == 2e6 and .precision == "fp64" and .counted_by == "declared"'
assert_json "$OUT" '(.points | length) == 1 and .timeline == null'
trace 0 --skip 1 --count 2 --per-launch -- ./program 5
assert_json "$OUT" '[.points[].name] | sort == ["scale #1", "scale #2"]'

# Two builds of one name are two rows. A CPU is no other chip than its own roofs', whatever PoCL calls it.
measure 0 fp32.fma
jq '.device.name |= sub("^[a-z]+-"; "cpu-")' measured/result.json >own.json
expect 0 "$RAFTER" profile own.json --json -- sh -c 'OPTIONS=-DT=1 ./program 1; OPTIONS=-DT=2 ./program 2'
assert_json "$OUT" '[.points[] | select(.name | test("scale")) | [.name, .launches]] | sort == [["scale (-DT=1)", 1], ["scale (-DT=2)", 2]]'
assert_json "$OUT" 'all(.points[]; .other_chip | not)'

refuse() { expect_refusal "$1" "$RAFTER" profile $roofs --no-count "${@:2}"; }
refuse "not a regular expression" -k '(' -- ./program
refuse "--counts: " --counts absent.csv -- ./program
refuse "./absent is not installed" -- ./absent
refuse "ended with status 1 before any kernel" -- false
refuse "give those of one method" --export kept.csv -- ./program
refuse "choose from counters, trace" --method both -- ./program
assert_equal "$(ls -A tmp)" ""
