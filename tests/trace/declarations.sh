# Holds the injected library's declarations against the toolkit's headers. $CUPTI_INCLUDE may name the folder of
# another release's CUPTI.
. "$SOURCE_ROOT/tests/support/lib.sh"
need cc c++
toolkit=${CUDA_HOME:-/usr/local/cuda}/include
cupti=${CUPTI_INCLUDE:-$toolkit}
[[ -e $cupti/cupti.h ]] || cupti=$toolkit/../extras/CUPTI/include
[[ -e $cupti/cupti.h && -e $toolkit/cublasLt.h && -e /usr/include/CL/cl_layer.h ]] ||
    skip "the CUDA toolkit's headers are not installed"

newest() { grep -ohP "CUpti_Activity$1\\d+(?=;)" "$cupti/cupti_activity.h" | sort -V | tail -1; }
flags=(-std=c11 -I "$SOURCE_ROOT" -isystem "$cupti" -isystem "$toolkit")
expect 0 cc "${flags[@]}" -D_GNU_SOURCE -fsyntax-only -Werror "-DKERNEL_RECORD=$(newest Kernel)" "-DCOPY_RECORD=$(newest Memcpy)" \
    "-DFILL_RECORD=$(newest Memset)" "-DPEER_RECORD=$(newest MemcpyPtoP)" "$SOURCE_ROOT/tests/trace/declarations.c"

# Each call of cuBLAS has the arguments that its letters say, and none is a floating-point value.
printf '#include <cublas_v2.h>\n#include <cublasLt.h>\n' | c++ "${flags[@]:1}" -x c++ -E -P - | tr '\n;' ' \n' >prototypes
printf '#include "trace/inject/cublas_api.h"\n#define X(name, operation, type, letters) @name letters\nBLAS_CALLS(X)\n' |
    cc "${flags[@]}" -E -P - | tr @ '\n' | tr -d '"' | grep ^cublas >calls
(($(wc -l <calls) > 80)) || fail "the list of calls was not read"
while read -r name letters; do
    found=$(grep -m1 -oP " $name *\\(\\K[^)]*" prototypes | tr , '\n' | sed -E '
        /^ *(float|double) +\w+ *$/ { s/.*/FLOAT/; b }
        s/.*\W(\w+)\W*$/\1/
        t kept
        :kept
        /^[mnk]$/ b
        s/^batchCount$/b/; t
        s/^beta$/B/; t
        s/^Aarray$/P/; t
        s/^Barray$/Q/; t
        s/^strideA$/x/; t
        s/^strideB$/y/; t
        s/^Atype$/A/; t
        s/^Ctype$/C/; t
        s/^computeType$/T/; t
        s/^side$/s/; t
        s/^trans$/t/; t
        s/.*/./' | tr -d '\n')
    [[ $name == *[st][yr][rs][km]* ]] && found=${found/t/.} # these two do the same work either way
    [[ $name == cublasLtMatmul ]] && found=${found/B/.}
    assert_equal "$name $letters" "$name $found"
done <calls
