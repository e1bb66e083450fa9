# `rafter health` on a played node: it is healthy, and with each fault the part is named, and no other.
. "$SOURCE_ROOT/tests/support/lib.sh"
. "$SOURCE_ROOT/tests/node/played.sh"
need jq

# play STATUS FAULT [OPTION...]
play() {
    PLAYED=$2 expect "$1" played health -d all --quick --rounds 2 --only "$ROWS" --json "${@:3}"
}

# assert_named GPU CHECK REGEX: that GPU alone is not healthy, and that check says why.
assert_named() {
    assert_json "$OUT" "to_entries | map(select(.value.verdict != \"healthy\")) | map(.key) == [$1] and
        any(.[0].value.checks[]; .id == \"$2\" and .verdict == \"faulty\" and (.evidence | test(\"$3\")))"
}

ROWS='dram.read*,link.h2d*,peer.*' play 0 none --soak 0.1 -o sound
assert_json "$OUT" 'map(.verdict) == [range(8) | "healthy"] and all(.[]; any(.checks[]; .id == "peers"))'
cp "$OUT" measured.json
expect 0 "$RAFTER" health sound --only 'dram.read*,link.h2d*,peer.*' --json
cmp "$OUT" measured.json
assert_contains sound/node.html "8 devices on"
expect 0 "$RAFTER" show sound --json
assert_json "$OUT" 'all(.[]; .node.at_once and .complete and .tests.xids_watched and .device.vbios and
    (.device.nvlinks | length) == 18 and all(.node.neighbours[]; .path == "NVSwitch" and .direct) and
    all(.measurements[]; .status == "ok") and (.measurements | map(select(.peer)) | length) == 28)'
# The played rates, within the noise that is played.
assert_json "$OUT" '{"peer.copy.0": 370e9, "peer.read.0": 370e9, "peer.both.0": 740e9, "peer.latency.0": 9e-7,
    "peer.all": 370e9, "link.h2d.together": 50e9} as $rates | .[] | select(.device.id == "cuda:5") |
    [.measurements[] | select($rates[.id]) | .value / $rates[.id] - 1 | fabs < 0.02] == [range(6) | true]'
/usr/bin/python3 -c 'import jsonschema' 2>/dev/null &&
    expect 0 /usr/bin/python3 -m jsonschema -i sound/GPU-a5*/result.json "$SOURCE_ROOT/results/result.schema.json"

# All links at half their speed show each other to be no worse, but not their wires.
for result in sound/*/result.json; do
    mkdir -p "halved/${result%/*}"
    jq '(.measurements[] | select(.id | test("^peer.copy"))) |= (.value /= 2 | .rounds[] /= 2 | .method.size = 67108864)' "$result" >"halved/$result"
done
expect 3 "$RAFTER" health halved/sound --only 'dram.read,peer.copy.*' --json
assert_json "$OUT" 'all(.[]; .verdict == "unknown" and any(.checks[]; .evidence | test("41% of the 450 GB/s of its NVLinks")))'

ROWS='dram.read,peer.copy'
play 1 slow-link:3
assert_named 3 peers '7 of its 7 neighbours.*is 50% of'
play 1 corrupting-link:6
assert_named 6 peers '7 of its 7 neighbours.*wrong result'
play 1 dead-link:2
assert_named 2 nvlink '17 of its 18 NVLinks are up; down: link 5'
play 1 hot:4
assert_named 4 dram.read 'its neighbour.*heat slowed it, at 89'
play 1 hung:1 --timeout 4 -o hung
assert_named 1 dram.read 'the driver hung'
assert_json hung/GPU-f0*/result.json '.complete and [.measurements[] | select(.status == "ok") | .id][:2] == ["dram.read", "peer.copy.2"]'
play 1 lost:5
assert_named 0 devices 'does not answer: device 5'

export PLAYED_GPUS=3
play 1 none --gpus 8
assert_named 0 devices '3 of 8 GPUs were found, at 0000:18:00.0'
PLAYED_GPUS=0 play 1 none --gpus 8
assert_named 0 devices '0 of 8'
PLAYED_GPUS=0 play 2 none
play 1 dead-links:1
assert_named 1 nvlink '0 of its 18'
play 1 fading-link:1
assert_named 1 nvlink-errors '1 of its NVLinks went down'
play 1 link-errors:1
assert_named 1 nvlink-errors 'replays or recoveries'
play 1 link-recoveries:1 # as Blackwell reports them
assert_named 1 nvlink-errors 'replays or recoveries'
play 1 replays:1
assert_named 1 pcie-errors 'sent again'
play 1 xid:1
assert_named 1 xid 'Xid 74'
PLAYED_XID=43 play 0 xid:1
PLAYED_XID=62 play 3 xid:1
play 1 slow:2
assert_named 2 dram.read '8[78]% of its neighbour'
play 1 fast:2
assert_json "$OUT" 'map(.verdict) == ["faulty", "faulty", "healthy"]'
play 0 warm:1
assert_json "$OUT" 'map(.allowed_for) == [[], ["it reached 83 °C, and its neighbours 57 °C"], []]'
play 1 slow-pair:2
assert_json "$OUT" 'map([.checks[] | select(.verdict == "faulty") | .id]) == [["peer.copy.2"], [], ["peer.copy.0"]]'
ROWS='dram.read,peer.read' play 1 corrupting-link:1
assert_named 1 peers 'peer.read.*wrong result'
ROWS='dram.read,peer.both' play 1 corrupting-link:1
assert_named 1 peers 'peer.both.*wrong result'

# A pair with no direct path is no fault, however slow it is.
ROWS='dram.read,peer.*'
PLAYED_GPUS=4 PLAYED_WIRING=bridges play 0 none -o bridged
assert_json bridged/GPU-f0*/result.json '[.node.neighbours[] | .direct] == [true, false, false] and
    .node.neighbours[0].path == "NVLink x18" and
    [.measurements[] | select(.id | test("peer.(copy|read).2")) | .status] == ["ok", "unsupported"]'

# Two GPUs have no like pair, so only a known-good node shows that their link is slow.
export PLAYED_GPUS=2
ROWS='dram.read,peer.all' play 1 corrupting-link:1
assert_json "$OUT" 'all(.[]; any(.checks[]; .id == "peer.all" and (.evidence | test("wrong result"))))'
play 0 none -o pair
PLAYED=none expect 0 played health -d all --quick --only dram.read,peer.copy --baseline pair
PLAYED=slow-link:1 expect 1 played health -d all --quick --only dram.read,peer.copy --baseline pair
play 0 slow-link:1 -o slow-pair
expect 1 "$RAFTER" health slow-pair --only "$ROWS" --baseline pair
assert_matches "$OUT" 'peer.copy.1 +faulty +from cuda:1 to cuda:0'
