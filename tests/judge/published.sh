# Boards whose users have published their rates reach what is expected of them, and are faulty at half of those rates.
# Few have published a tensor rate, and without one the verdict as a whole is unknown. The figures
# are from results posted for clpeak and ProjectPhysX/OpenCL-Benchmark, and for the Mali from clehaxze.tw.
# The memory's clocks and widths are nominal. The MI355X reads at 68% of its pins' rate, as other boards do when damaged.
. "$SOURCE_ROOT/tests/support/lib.sh"
need jq

# Name, vendor, architecture, units, MHz, memory's MHz and bits; then TFLOP/s in fp32, fp16 and fp64, and GB/s.
while IFS=, read -r name vendor architecture numbers; do
    for share in 1 0.5; do
        jq -n --arg name "$name" --arg vendor "$vendor" --arg architecture "$architecture" --argjson share $share \
            "[$numbers]"' as $n | {format: "rafter-result", version: 1,
            device: {$name, $vendor, $architecture, type: "gpu", compute_units: $n[0], max_clock_hz: ($n[1] * 1e6)},
            measurements: [["fp32.fma", $n[4] * 1e12], ["fp16.fma", $n[5] * 1e12], ["fp64.fma", $n[6] * 1e12], ["dram.read", $n[7] * 1e9]
                | select(.[1] > 0) | {id: .[0], status: "ok", value: (.[1] * $share), unit: (if .[0] == "dram.read" then "B/s" else "FLOP/s" end)}]}
            | if $n[2] > 0 then .device += {memory_clock_hz: ($n[2] * 1e6), memory_bus_bits: $n[3]} else . end' >"$name.json"
        "$RAFTER" health "$name.json" --json >"$OUT" || true
        if [[ $share == 1 ]]; then
            assert_json "$OUT" 'any(.checks[]; .id == "fp32.fma") and all(.checks[]; .verdict == "healthy" or (.evidence | test("was not judged"))
                or (.verdict == "unknown" and .id == "dram.read" and '"\"$name\""' == "MI355X"))'
        else
            assert_json "$OUT" '.verdict == "faulty"'
        fi
    done
done <<'END'
Mali-G610,ARM,mali-g610,4,1000,0,0,0.470,0.910,0,27.2
RTX 2080 Ti,NVIDIA,sm_75,68,1545,7000,352,16.45,0,0.507,551
RTX 4090,NVIDIA,sm_89,128,2520,10501,384,90.3,0,1.497,1018
RTX 5060,NVIDIA,sm_120,30,2512,14001,128,21.1,21.1,0.335,419
V100 PCIe,NVIDIA,sm_70,80,1380,877,4096,14.14,0,7.08,810
A100 SXM 40 GB,NVIDIA,sm_80,108,1410,1215,5120,19.39,0,9.72,1464
B200,NVIDIA,sm_100,148,1965,3996,7680,69.5,72.9,34.3,6669
B200 under an older driver,NVIDIA,sm_100,148,1965,3996,8192,69.5,72.9,34.3,6669
B300,NVIDIA,sm_103,148,2032,3996,7680,71.5,75.2,1.184,6887
MI250X,AMD,gfx90a,110,1700,1600,4096,39.9,41.8,19.9,1301
MI300X,AMD,gfx942,304,2100,2600,8192,134.6,151.4,62.9,4686
MI355X,AMD,gfx950,256,2400,4000,8192,138.2,143.5,62.9,5439
Arc A380,Intel,xe-12.56,128,2450,0,0,4.93,0,0,0
Arc B580,Intel,xe-20.1,160,2850,0,0,14.4,26.9,0.898,0
END

# Near that doubt, noise is no gap for the commands that have a past to go by.
jq '.measurements[] |= (.value *= 2 | .rounds = [.value, .value, .value])
    | (.measurements[] | select(.id == "dram.read")) |= (.value = 0.7702 * 8192e9 | .rounds = [.value * (0.997, 1, 1.003, 1, 1)])' MI355X.json >near.json
expect 3 "$RAFTER" health near.json --only dram.read
expect 0 "$RAFTER" compare near.json near.json

# A fleet of one round each does not pass for being slow alike.
for host in a b c; do
    mkdir -p "fleet/$host"
    jq --arg host $host '.host.name = $host | .measurements |= map(select(.id == "dram.read") | .value = 0.5 * 8192e9)' MI355X.json >"fleet/$host/result.json"
done
expect 3 "$RAFTER" fleet fleet
