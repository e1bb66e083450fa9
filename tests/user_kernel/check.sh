# rafter kernel's check of the output, and its kinds of argument, on the CPU through PoCL.
. "$SOURCE_ROOT/tests/support/lib.sh"
need jq
need python3
export POCL_CACHE_DIR=$BUILD_ROOT/pocl-cache
"$RAFTER" devices 2>/dev/null | grep -qE 'pthread|cpu-' || skip "PoCL is not installed"
cp "$SOURCE_ROOT"/examples/* "$SOURCE_ROOT"/tests/user_kernel/*.cl .

kernel() { "$RAFTER" kernel -d cpu --rounds 1 --roofs dram=10GB/s,fp32=20GFLOP/s "$@"; }
# save FILE TYPE VALUE...: as numpy.save writes them, or raw unless FILE ends in .npy.
save() {
    python3 - "$@" <<'END'
import struct, sys
path, kind, *values = sys.argv[1:]
head = f"{{'descr': '<f{struct.calcsize(kind)}', 'fortran_order': False, 'shape': ({len(values)},), }}".ljust(117) + "\n"
head = b"\x93NUMPY\1\0" + struct.pack("<H", len(head)) + head.encode() if path.endswith(".npy") else b""
open(path, "wb").write(head + struct.pack(f"<{len(values)}{kind}", *map(float, values)))
END
}

# Wrong cases are marked and come last, however fast they are. The first that writes sets the standard.
expect 1 kernel blur.cl -D HOW=NOTHING,RIGHT,OFF_BY_ONE,REORDERED,ONE_WRONG,NO_TAIL,UNDERRUNS,SPOILS_INPUT -o swept
assert_json swept/result.json '[.points[] | {(.values.HOW): .output}] | add == {RIGHT: "same", REORDERED: "same",
    NOTHING: "unwritten", NO_TAIL: "unwritten", OFF_BY_ONE: "differs", ONE_WRONG: "differs", UNDERRUNS: "differs",
    SPOILS_INPUT: "differs"}'
assert_json swept/result.json '[.points[:2][].output] == ["same", "same"] and all(.points[]; .unverified)'
assert_matches "$ERR" 'ONE_WRONG is wrong: argument 1 differs in 1 of 65536 elements, first at \[40000\]'
assert_matches "$ERR" 'NO_TAIL is wrong: it leaves 3 of the 65536 .* first at \[65533\]'
assert_matches "$ERR" 'UNDERRUNS is wrong: it writes before the start of argument 1, at \[-2\]'
assert_matches "$ERR" 'SPOILS_INPUT is wrong: it writes to argument 2, at \[9\]'
assert_matches "$OUT" '^Verdict: blur HOW=(RIGHT|REORDERED) is best'
assert_contains swept/report.html "but had no reference"
assert_matches "$OUT" '^blur HOW=NOTHING .*unwritten'
assert_contains swept/report.html "6 wrong cases are left out"
expect 0 "$RAFTER" show swept --csv
assert_matches "$OUT" '^blur HOW=NOTHING,.*,unwritten,'

expect 1 kernel blur.cl -D HOW=RIGHT,ONE_WRONG
assert_contains "$ERR" "no other case agrees with it"
expect 0 kernel blur.cl -D HOW=RIGHT,ONE_WRONG --check --tolerance 0.01
expect 0 kernel blur.cl -D HOW=RIGHT,ONE_WRONG --no-check --json
assert_json "$OUT" '[.points[] | .output == "unchecked" and .unverified] == [true, true]'
expect_refusal "only one of" kernel blur.cl -D HOW=RIGHT --no-check --check

# Cases of different problems prove nothing of each other.
expect 3 kernel blur.cl -D HOW=RIGHT --let n=64,128 --check --json
assert_json "$OUT" '[.points[].output] == ["unchecked", "unchecked"]'
# Only to time them is no failure, but nothing reads as verified.
expect 0 kernel blur.cl -D HOW=RIGHT --let n=64,128
assert_matches "$OUT" '^Verdict: .* is fastest, but unchecked'

# To give a reference is to ask for a check.
echo '__kernel void nans(__global float *o) { o[get_global_id(0)] = NAN; }' >nans.cl
echo '__kernel void nans(__global float *o) { o[63 - get_global_id(0)] = NAN; }' >other_nans.cl
expect 3 kernel nans.cl --arg 'out float[64]' --threads 64 --group 8 --flops 1 --reference other_nans.cl
assert_matches "$OUT" '^Verdict: .* is unchecked'

# Nor do cases that agree on an output of which half is missing.
echo '__kernel void gap(__global float *o) { int i = get_global_id(0); if (i % 2) o[i] = 1; else if (NANS) o[i] = NAN; }' >gap.cl
for nans in 0:unwritten '1:not a number'; do
    expect 3 kernel gap.cl -D "NANS=${nans%:*}" --arg 'out float[64]' --threads 64 --group 8,16 --flops 1 --check
    assert_matches "$ERR" "group=16 is unchecked: gap group=8 leaves 32 of the 64 elements .*${nans#*:}"
done

# A reference tells which side is wrong, and a wrong first case does not win.
sed 's/HOW/RIGHT/g; /rafter:/d' blur.cl >plain.cl
expect 1 kernel blur.cl -D HOW=OFF_BY_ONE,RIGHT --check --reference plain.cl --json
assert_json "$OUT" '[.points[] | [.values.HOW, .output, .unverified == true]] == [["RIGHT", "same", false], ["OFF_BY_ONE", "differs", true]]'

# The examples.
expect 0 kernel csr.cl --let rows=4Ki -D LANES=1,4 --check
expect 0 kernel saxpy.cl --let n=4Ki --group 64 --check
expect 0 kernel reduce.cl --let rows=16 --group 32,128 --check --reference reduce_plain.cl

mkdir own
mv arguments.cl own/
save 'own/three values.npy' d 1 2 -8.5
save right.bin f -3 1 7 1.5 2.5 1 100 1 2 5 -8.5 95
expect 0 kernel own/arguments.cl --check --reference right.bin
assert_equal "$(grep -cE 'is given as|is not read' "$ERR")" 0

cat >invert.cl <<'END'
// rafter: arg out image float[8 x 4]; arg in image float[8 x 4] ramp; threads 8 x 4; group 4 x 2; flops 0
__kernel void invert(write_only image2d_t out, read_only image2d_t in) { // rafter: bytes 1
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, -read_imagef(in, at) - (WRONG && at.y == 2));
}
END
save inverted.npy f $(seq 0 -1 -31)
expect 1 kernel invert.cl -D WRONG=0,1 --check --reference inverted.npy
assert_matches "$ERR" 'WRONG=1 is wrong: argument 1 differs in 8 of 32 elements, first at \[16\]: -17, where the reference has -16'
assert_lacks "$ERR" "WRONG=0 is wrong"
assert_contains "$ERR" "invert.cl:2: this comment is not read"

expect_refusal "holds 32 elements, and argument 1" kernel blur.cl -D HOW=RIGHT --reference inverted.npy
expect_refusal "same buffers" kernel csr.cl --let columns=4 --reference reduce_plain.cl
expect_refusal "is CUDA" kernel csr.cl --reference stencil.cu
expect_refusal "--tolerance" kernel csr.cl --tolerance 1%
echo '__kernel void blur(' >broken.cl
expect 2 kernel blur.cl -D HOW=RIGHT --reference broken.cl
assert_contains "$ERR" "--reference: "
