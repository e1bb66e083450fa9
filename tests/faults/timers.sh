# A device's timer that cannot be believed costs precision, never the figure.
. "$SOURCE_ROOT/tests/faults/layer.sh"

# Each launch also sleeps for 2 ms, which is a floor under the true time that no machine's speed can move.
export FAULT_LAUNCH=delay FAULT_KERNEL=empty
for FAULT_TIMER in fast slow stuck backwards absent wrapping; do
    export FAULT_TIMER FAULT_BITS=20
    measure 0 latency.launch,fp32.fma
    assert_row latency.launch '.value >= 0.002 and .method.timer == "host"'
    assert_row fp32.fma '.value > 0 and .method.timer == "host"'
    assert_json "$OUT" 'any(.warnings[]; test("timer disagreed"))'
done
assert_valid_record measured/result.json

# A window that is set aside for its time must still have done its work.
FAULT_TIMER=fast FAULT_LAUNCH=drop-once FAULT_KERNEL=chains measure 1 fp32.fma
assert_failed fp32.fma 'work was not done'

# 32 bits of nanoseconds wrap in the first sample, and then hold for 4 s.
FAULT_BITS=32 measure 0 latency.launch
assert_row latency.launch '.value >= 0.002'
