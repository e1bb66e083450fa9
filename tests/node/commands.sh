# The other commands on a played node.
. "$SOURCE_ROOT/tests/support/lib.sh"
. "$SOURCE_ROOT/tests/node/played.sh"
. "$SOURCE_ROOT/tests/node/one_as_many.sh"
need jq cc
export PLAYED_GPUS=3
run() { expect 0 played run -d all --only 'dram.read,peer.*' --rounds 3 "$@"; }

run -o days/1
assert_matches "$OUT" '^cuda:1 +3[67][0-9] +· +3[67][0-9]$'
assert_json days/1/GPU-f0*/result.json '.node.at_once != true'
run -o days/2
PLAYED=slow-link:2 run -o slow
assert_matches "$OUT" '^Verdict: node faulty \(cuda:2 .*peers: '
expect 0 "$RAFTER" trend days
expect 0 played check days --rounds 3 --json
assert_json "$OUT" '[.measurements[] | select(.id | test("peer"))] | length == 27'
PLAYED=slow-pair:2 expect 1 played check days/2/GPU-f0* --rounds 3 --only 'peer.copy,peer.read' --json
assert_json "$OUT" '[.measurements[] | select(.verdict == "regressed" and (.note | test("^confirmed"))) | .id] | sort ==
    ["peer.copy.2", "peer.read.2"]'
# A device that does not answer is a fault, told once. One that is not there may only be hidden.
PLAYED=lost:2 expect 1 played check days/2 --rounds 3 --json
assert_json "$OUT" '[.faults[].id] == ["devices"]'
PLAYED=lost:2 expect 1 played check days/2 --rounds 3 --only dram.read --json
assert_json "$OUT" '[.faults[].id] == ["devices"]'
PLAYED_GPUS=2 expect 3 played check days/2 --rounds 3
# The fault counts in every command, though the baseline has it too.
PLAYED=slow-link:2 run -o slow-again
expect 1 "$RAFTER" compare slow slow-again --json
assert_json "$OUT" '[.faults[].id] == ["peers"]'
expect 0 "$RAFTER" report slow -o slow.html
assert_contains slow.html 'node faulty'

# In a fleet a link is held against the one in its place, and a host with other wiring leaves no gap.
for host in a b; do SLURMD_NODENAME=$host run -o 'fleet/%h'; done
expect 0 "$RAFTER" fleet fleet --gpus 3
expect 1 "$RAFTER" fleet fleet --gpus 4 --json
assert_json "$OUT" '.devices == 6 and [.outliers[] | .host, .id] == ["a", "devices", "b", "devices"]'
SLURMD_NODENAME=c PLAYED_WIRING=none run -o 'fleet/%h'
expect 1 "$RAFTER" fleet fleet --json
assert_json "$OUT" '([.outliers[].host] | unique) == ["c"]'

# One fast board shows that all the others are slow.
PLAYED=fast:1 expect 0 played run -d all --only dram.read --rounds 3 -o mostly-slow
expect 1 "$RAFTER" fleet mostly-slow --json
assert_json "$OUT" '[.outliers[].device_id] | sort == ["cuda:0", "cuda:2"]'

# An old result does not stand in for a device that is gone, and a part of a node's folder does not pass.
cp -r days/1 stale
PLAYED_GPUS=2 run -o stale --force
for old in stale/GPU-d2*/result.json; do jq '.created = "2026-01-01T00:00:00Z"' days/1/GPU-d2*/result.json >"$old"; done
expect 1 "$RAFTER" health stale --only dram.read --gpus 3
rm -r days/1/GPU-d2*
expect 3 "$RAFTER" health days/1 --only dram.read
assert_contains "$OUT" "3 devices were measured together, and the results of 2 are here"

expect 0 played run -d cuda:2,cuda:0 --quick --only peer.copy --json -o two
assert_json "$OUT" 'map(.measurements[] | .id, .peer[:6]) == ["peer.copy.0", "GPU-f0", "peer.copy.2", "GPU-d2"]'
expect_refusal "names one device twice" played run -d cuda:1,cuda:1
expect_refusal "no device matches 'cuda:7'" played run -d cuda:1,cuda:7
expect 2 played run --only 'peer.*' -o one
assert_contains "$ERR" "take two devices"
jq 'del(.node.neighbours[0].id)' days/2/GPU-f0*/result.json >damaged.json
expect_refusal 'it needs an "id"' "$RAFTER" show damaged.json

# One card that is listed twice is measured in turn, and has no link to judge.
build_one_as_many "$BUILD_ROOT/tests/node/libplayed-node.so" twice
LD_LIBRARY_PATH=$SCRATCH/twice:$LD_LIBRARY_PATH expect 0 "$RAFTER" run -d all --quick --only 'peer.*' --json -o shared
assert_json "$OUT" 'length == 2 and all(.[]; .node.neighbours[0].path == "same device" and (.measurements | length) == 5 and
    all(.measurements[]; .status == "ok" and (.note | test("not the rate of a link"))))'
