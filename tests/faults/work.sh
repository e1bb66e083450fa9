# Work that is not done, or done wrongly, fails its own id, and the rest go on.
. "$SOURCE_ROOT/tests/faults/layer.sh"
small=(--size 'dram.*=4Mi' --size vecadd=1Mi)
ids=(dram.read dram.write dram.copy dram.triad fp32.fma vecadd)
all=$(IFS=, && echo "${ids[*]}")

for FAULT_LAUNCH in drop drop-some partial; do
    export FAULT_LAUNCH
    measure 1 "$all" "${small[@]}"
    for id in "${ids[@]}"; do assert_failed "$id" 'work was not done|wrong result'; done
    assert_json "$OUT" '(.ceilings // {}) == {}'
done
assert_valid_record measured/result.json

# Each case is a fault, a colon, and the reason that it must get.
export FAULT_KERNEL=stream_add
for case in 'drop:finished 0 of' 'drop-some:work was not done' 'partial:work was not done|wrong result' \
    'flip:in 1 of 1048576' 'nan:in 1 of 1048576' 'error:CL_INVALID_OPERATION'; do
    FAULT_LAUNCH=${case%%:*} measure 1 dram.copy,vecadd,matmul.tuned "${small[@]}" --size matmul.tuned=64
    assert_failed vecadd "${case#*:}"
    assert_matches "$ERR" "^vecadd failed: .*(${case#*:})"
    assert_ok dram.copy matmul.tuned
done

FAULT_LAUNCH=flip FAULT_KERNEL=chains measure 1 fp32.fma --variant groups=128
assert_failed fp32.fma 'thread 77'
# On a small CPU the struck word lies past the output, where no launch rewrites it and two flips cancel.
for case in 'nan:wrong result' 'drop:work was not done' 'crash:crashed' 'error:CL_INVALID_OPERATION'; do
    FAULT_LAUNCH=${case%%:*} FAULT_KERNEL=chains expect 1 "$RAFTER" run --full --only curve.unroll --json --force -o measured
    assert_failed curve.unroll "${case#*:}"
done
assert_valid_record measured/result.json
# A point that the compiler refuses is only left out.
FAULT_BUILD=CHAINS=4 expect 0 "$RAFTER" run --full --only curve.unroll --json --force -o measured
assert_json "$OUT" '(.curves | length) == 1 and any(.warnings[]; test("unroll curve lacks points"))'
FAULT_LAUNCH=fold FAULT_KERNEL=chains FAULT_ARG=3 measure 1 fp32.fma
assert_failed fp32.fma 'folded'
FAULT_LAUNCH=drop FAULT_KERNEL=check_triad measure 1 dram.triad,vecadd "${small[@]}"
assert_failed dram.triad "of the check's"
unset FAULT_LAUNCH

# A card with a link of its own, which loses copies.
export FAULT_TYPE=4 FAULT_UNIFIED=0
measure 0 'link.*' --size 'link.*=1Mi'
assert_ok link.h2d link.d2h link.both link.pageable link.overlap
FAULT_COPY=drop-up measure 1 link.h2d --size 'link.*=1Mi'
assert_failed link.h2d 'left no output'
FAULT_COPY=drop-down measure 1 link.d2h --size 'link.*=1Mi'
assert_failed link.d2h 'left no output'
unset FAULT_TYPE FAULT_UNIFIED

# A user's figure cannot prove a device wrong.
measure 0 fp32.fma --limit fp32=1kFLOP/s
assert_row fp32.fma '.status == "ok" and .limit == 1000'
assert_contains "$ERR" 'fp32.fma is well above the given limit'

# What is read and written is of no use to a memory that compresses.
for case in stream_read:2 stream_write:1; do
    rm -f dump
    FAULT_LAUNCH=dump FAULT_KERNEL=${case%:*} FAULT_ARG=${case#*:} FAULT_LOG=dump \
        measure 0 dram.read,dram.write,vecadd "${small[@]}"
    assert_file dump
    (($(gzip -9 <dump | wc -c) * 10 > $(wc -c <dump) * 8)) || fail "the data of ${case%:*} compress"
done
