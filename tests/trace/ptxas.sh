# NVIDIA's assembler must take the rewriter's PTX, within each kernel's registers. It needs no GPU.
. "$SOURCE_ROOT/tests/support/lib.sh"
PATH=$PATH:/usr/local/cuda/bin
need nvcc ptxas
tool=$BUILD_ROOT/tests/trace/instrument_tool

# assemble FILE KERNEL...: with counters in either way, and at most 32 registers.
assemble() {
    local kernels=("${@:2}") way
    for way in plan argument; do
        "$tool" $way 90 "$1" "${kernels[@]/%/:20}" >counting.ptx
        expect 0 ptxas -v -arch=sm_90a counting.ptx -o counting.cubin
        assert_equal "$(grep -c 'Used [0-9]* registers' "$ERR")" "$(grep -c '\.entry' counting.ptx)"
    done
}
kernels_of() { grep -oP '\.entry \K\w+' "$1"; }

nvcc -arch=sm_90 -ptx "$SOURCE_ROOT/tests/trace/kernels.cu" -o kernels.ptx
assemble kernels.ptx $(kernels_of kernels.ptx)
assert_equal "$(grep -oP 'Used \K\d+' "$ERR" | sort -n | tail -1)" 32
assert_equal "$(grep -c '^call rafter_batch' counting.ptx)" 4 # the 193 requests of `unrolled`
assemble "$SOURCE_ROOT/tests/trace/odd.ptx" bare empty odd

known=$SOURCE_ROOT/tests/import/h100/known.cu
nvcc -arch=sm_90 -G -ptx "$known" -o debug.ptx
assemble debug.ptx $(kernels_of debug.ptx)

# A copy of one kernel stands alone, also where its module was built for a debugger.
nvcc -arch=sm_90 -lineinfo -ptx "$SOURCE_ROOT/tests/trace/played.cu" -o played.ptx
for copy in played.ptx:tickets played.ptx:calls "debug.ptx:$(kernels_of debug.ptx | head -1)"; do
    "$tool" copy 90 "${copy%:*}" "${copy#*:}:20" >copy.ptx
    expect 0 ptxas -arch=sm_90 copy.ptx -o copy.cubin
    assert_equal "$(kernels_of copy.ptx | wc -l)" 1
done

# A dry copy does not load what it would only stage in shared memory.
"$tool" copy 90 kernels.ptx "$(kernels_of kernels.ptx | grep async_copy)" >copy.ptx
expect 0 ptxas -arch=sm_90 copy.ptx -o copy.cubin
assert_lacks copy.ptx cp.async.cg

# CUDA 11 and 12 compile for sm_52 unless told otherwise.
nvcc -arch=sm_90 -ptx "$known" -o known.ptx
sed 's/^\.target .*/.target sm_52/; s/^\.version .*/.version 6.0/' known.ptx >old.ptx
assemble old.ptx $(kernels_of old.ptx)
assert_lacks counting.ptx match.any

# Fat binaries, packed in each way that this nvcc has.
packings=(--no-compress -Xfatbin=-compress-all)
[[ $(nvcc --help) != *--compress-mode* ]] || packings+=(--compress-mode=speed)
for packing in "${packings[@]}"; do
    expect 0 nvcc -arch=sm_90 -fatbin "$packing" known.ptx -o known.fatbin
    expect 0 "$tool" plan 90 known.fatbin
    assert_equal "$(kernels_of "$OUT")" "$(kernels_of known.ptx)"
done
expect 1 "$tool" plan 86 known.fatbin
assert_contains "$ERR" "no PTX for sm_86"
nvcc -gencode arch=compute_90,code=sm_90 -gencode arch=compute_75,code=compute_75 -fatbin "$known" -o mixed.fatbin
expect 0 "$tool" plan 86 mixed.fatbin
expect 1 "$tool" plan 90 mixed.fatbin # there the machine code runs, and the PTX is not its source
nvcc -gencode arch=compute_89,code=sm_89 -gencode arch=compute_80,code=compute_80 -fatbin "$known" -o mixed.fatbin
expect 1 "$tool" plan 89 mixed.fatbin
nvcc -gencode arch=compute_90a,code=sm_90a -gencode arch=compute_90,code=compute_90 -fatbin "$known" -o mixed.fatbin
expect 1 "$tool" plan 90 mixed.fatbin
nvcc -arch=sm_90a -fatbin "$known" -o mixed.fatbin
expect 0 "$tool" plan 90 mixed.fatbin
assert_contains "$OUT" ".target sm_90a"
