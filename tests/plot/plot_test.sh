# rafter plot and rafter report, as a user runs them.
. "$SOURCE_ROOT/tests/support/lib.sh"
need python3 gnuplot xmllint pdfinfo pdftotext
python3 "$SOURCE_ROOT/tests/plot/fixtures.py" .

# Each format follows its extension, and a paper's column is 3.5 inches.
for format in svg png pdf; do expect 0 "$RAFTER" plot gpu.json -o "gpu.$format"; done
xmllint --noout gpu.svg
assert_equal "$(head -c 4 gpu.png | tail -c 3)" PNG
expect 0 pdftotext gpu.pdf -
assert_contains "$OUT" 'FP32: 66.1 TFLOP/s'
expect 0 "$RAFTER" plot gpu.json --paper -o paper.pdf
expect 0 pdfinfo paper.pdf
assert_matches "$OUT" 'Page size: +252 x'

# The script stands alone, and draws under its own name.
mkdir elsewhere
expect 0 "$RAFTER" plot gpu.json -o 'elsewhere/|touch pwned.gp'
(cd elsewhere && gnuplot ./*.gp && gnuplot -e "kind='pdf'" ./*.gp)
assert_contains 'elsewhere/|touch pwned.svg' matmul.tuned
assert_file 'elsewhere/|touch pwned.pdf'

# The same record gives the same bytes, whatever the folder, locale, time zone or gnuplot settings.
echo 'set title "from the settings"' >elsewhere/.gnuplot
cp gpu.json elsewhere/copy.json
expect 0 "$RAFTER" report gpu.json -o gpu.html
for output in plot:svg plot:png report:html; do
    (cd elsewhere && HOME=$PWD LC_ALL=de_DE.UTF-8 TZ=Asia/Tokyo "$RAFTER" "${output%:*}" copy.json -o "again.${output#*:}")
    cmp "gpu.${output#*:}" "elsewhere/again.${output#*:}"
done

# Selection.
expect 0 "$RAFTER" plot gpu.json --roofs 'dram,tensor.fp*' --points 'conv7,vec*' --title Mine -o some.svg
for text in 'Tensor FP8' conv7.naive vecadd Mine; do assert_contains some.svg "$text"; done
for text in FP32 conv3 transpose; do assert_lacks some.svg "$text"; done
expect 0 "$RAFTER" plot many.json --top 3 --level l2
assert_contains "$OUT" 'the 3 longest of 500 kernels'
assert_contains "$OUT" 'intensity at L2'
expect 0 "$RAFTER" plot forty.json --points 'softmax*'
assert_contains "$OUT" 'softmax_warp_forward<float, 15>'
expect 0 "$RAFTER" plot dram=10GB/s,fp32=20GFLOP/s
assert_contains "$OUT" 'ridge 2.0 FLOP/B'

# A point whose roof was not measured stands above the others, and the figure says why.
"$RAFTER" show h100-sxm --json | jq 'del(.measurements[] | select(.id == "tensor.bf16"))' >no-tensor.json
expect 0 "$RAFTER" plot no-tensor.json --points matmul.tensor -o no-tensor.svg
assert_contains no-tensor.svg 'no roof here: tensor.bf16'
expect 0 "$RAFTER" plot no-tensor.json --points vecadd -o no-tensor.svg
assert_lacks no-tensor.svg 'no roof here'

# Levels, ranges, limits and names.
expect 0 "$RAFTER" place h100-sxm "$SOURCE_ROOT/tests/import/h100/full-raw.csv" -o profile
expect 0 "$RAFTER" plot profile --level all -o levels.svg
for text in 'L1: ' 'L2: ' 'DRAM: ' 'FP64: ' 'Larger marks'; do assert_contains levels.svg "$text"; done
assert_lacks levels.svg Tensor
expect 0 "$RAFTER" plot h100-sxm --level all
assert_contains "$OUT" 'DRAM bytes are known'
expect 0 "$RAFTER" plot h100-sxm --limits --x-range 1: --y-range 1TFLOP/s:100TFLOP/s -o part.svg
limit=$("$RAFTER" show h100-sxm --json | jq '.measurements[] | select(.id == "fp32.fma").limit / 1e11 | round / 10')
for text in "TFLOP/s (limit $limit)" 'Physical limit' conv7.tuned 'Not shown: '; do assert_contains part.svg "$text"; done
for text in vecadd 'Tensor BF16'; do assert_lacks part.svg "$text"; done
expect 0 "$RAFTER" plot h100-sxm --limits --paper -o limits.svg
assert_matches limits.svg 'Tensor BF16: [0-9]+ TFLOP/s \(limit [0-9]+\)'
expect 0 "$RAFTER" plot h100-sxm h200 --paper --legend 'Mine, Yours' -o two.svg
for text in Mine Yours; do assert_contains two.svg ">$text<"; done
assert_matches two.svg 'DRAM: 3[0-9]{3} / 4[0-9]{3} GB/s'
printf 'name,flops,bytes,seconds\nmine,8e9,1e10,2\n' >mine.csv
expect 0 "$RAFTER" place dram=10GB/s,fp32=20GFLOP/s mine.csv --label Orin -o orin
for options in '' --paper gpu.json; do
    expect 0 "$RAFTER" plot orin $options -o orin.svg
    assert_contains orin.svg '>Orin<'
    assert_lacks orin.svg 'Typed roofs'
done
expect_refusal 'needs a unit' "$RAFTER" plot gpu.json --y-range 10:1000
expect_refusal 'cannot show' "$RAFTER" plot gpu.json --x-range 0:10
expect_refusal 'twice its start' "$RAFTER" plot gpu.json --x-range 10:1
expect_refusal '1 names for 2' "$RAFTER" plot gpu.json cpu.json --legend one

expect 0 "$RAFTER" plot h100-sxm h200 --bars dram.read -o bars.pdf
expect 0 pdftotext bars.pdf -
assert_matches "$OUT" '^4[0-9]{3} GB/s \(1.4[0-9]x\)$'

# Curves, in a file and on the terminal.
for curve in bandwidth latency stride occupancy registers intensity soak; do
    expect 0 "$RAFTER" plot gpu.json --curve $curve -o $curve.svg
    expect 0 "$RAFTER" plot gpu.json cpu.json --curve $curve
    assert_contains "$OUT" └
done
assert_contains bandwidth.svg 'L2: 32 MiB'
assert_contains registers.svg spills
assert_contains intensity.svg 'FP32: 66.1'
sed 's/"name": "fp32"/"name": "tuned"/g' gpu.json >renamed.json
expect 0 "$RAFTER" plot renamed.json --curve intensity
assert_contains "$OUT" 'Tensor BF16: 927'
assert_contains soak.svg 'throttled after 3 s'
# The heading names only what is drawn.
jq 'del(.soaks)' "$SOURCE_ROOT/results/boards/h200/result.json" >unsoaked.json
expect 0 "$RAFTER" plot unsoaked.json h100-sxm --curve soak
assert_equal "$(head -n 2 "$OUT" | grep -c H200)" 0
assert_matches "$OUT" '^Not measured: .*H200'
# Each precision of the products has a panel.
expect 0 "$RAFTER" plot h100-sxm h200 --curve matmul
assert_equal "$(grep -cE '^(fp32|bf16|fp8)$' "$OUT")" 3

# Names stay text.
for options in '--curve odd' 'gpu.json --bars all' '--curve soak' gpu.json ''; do
    expect 0 "$RAFTER" plot hostile.json $options -o hostile.svg
    xmllint --noout hostile.svg
    expect 0 "$RAFTER" plot hostile.json $options
    assert_lacks "$OUT" $'\e'
done
expect 0 xmllint --xpath 'string(/)' hostile.svg
for text in '`touch pwned`' '@x' 'a_b^c{d}' '</script><script>' 'back\slash %s %n' 'Größe café' 矩阵乘法 'x" system('; do
    assert_contains "$OUT" "$text"
done
expect 0 "$RAFTER" plot hostile.json -o hostile.pdf
expect 0 pdftotext hostile.pdf -
for text in 'a_b^c{d}' 'Größe café' 矩阵乘法; do assert_contains "$OUT" "$text"; done
[[ ! -e pwned && ! -e elsewhere/pwned ]] || fail 'a name ran as a command'

# Without gnuplot, only PNG and PDF are lost.
mkdir bin
bare=(env PATH="$PWD/bin" "$RAFTER")
expect_refusal 'apt install gnuplot-nox' "${bare[@]}" plot gpu.json -o bare.pdf
for result in gpu.json hostile.json; do
    expect 0 "${bare[@]}" plot $result --theme auto -o bare.svg
    xmllint --noout bare.svg
done
for text in 'var(--' '<a '; do assert_lacks bare.svg "$text"; done
expect 0 "${bare[@]}" plot gpu.json -o bare.svg
cmp gpu.svg bare.svg
expect 0 "${bare[@]}" plot gpu.json -o bare.gp
expect 0 "${bare[@]}" plot gpu.json
expect 0 "${bare[@]}" place gpu.json mine.csv -o placed
assert_contains placed/roofline.svg mine
assert_contains placed/report.html mine

# A gnuplot that fails leaves the old figure.
mkdir broken
printf '#!/bin/sh\necho "<svg"; echo "line 1: no such terminal" >&2; exit 1\n' >broken/gnuplot
chmod +x broken/gnuplot
expect_refusal 'no such terminal' env PATH="$PWD/broken:$PATH" "$RAFTER" plot gpu.json -o gpu.png
cmp gpu.png elsewhere/again.png
expect 0 env PATH="$PWD/broken:$PATH" "$RAFTER" plot gpu.json -o gpu.svg
cmp gpu.svg elsewhere/again.svg

# A figure that cannot be written does not cost the result, and the earlier result's figure goes.
ln -sf /dev/full placed/roofline.svg
expect 0 "$RAFTER" place gpu.json mine.csv -o placed --force
assert_contains "$ERR" 'rafter plot placed -o placed/roofline.svg'
[[ ! -e placed/roofline.svg ]] || fail 'the figure of the earlier result stays'

expect_refusal '.svg, .png, .pdf or .gp' "$RAFTER" plot gpu.json -o gpu.json
expect_refusal '.html' "$RAFTER" report gpu.json -o gpu.json
expect_refusal '-o FILE.html' "$RAFTER" report gpu.json
expect_refusal absent "$RAFTER" plot gpu.json -o absent/gpu.svg
expect_refusal "no roof matches 'fp23'; choose from dram, l2" "$RAFTER" plot gpu.json --roofs dram,fp23
expect_refusal "no point matches 'mat'" "$RAFTER" report gpu.json --points mat -o gpu.html
expect_refusal 'choose from bandwidth, latency' "$RAFTER" plot gpu.json --curve speed
expect_refusal 'run --full' "$RAFTER" plot one-roof.json --curve bandwidth
expect_refusal 'run --soak' "$RAFTER" plot cpu.json --curve soak
expect_refusal 'no roof and no point' "$RAFTER" plot no-roof.json
expect_refusal --top "$RAFTER" plot gpu.json --top 101
expect_refusal --level "$RAFTER" plot gpu.json --level l9
expect_refusal 'at most 8' "$RAFTER" plot gpu.json{,,,,,,,,}
expect 0 "$RAFTER" report no-roof.json -o empty.html
assert_contains empty.html latency.l1

# The roofs stand before the rates on constant data, which are measured first.
expect 0 "$RAFTER" report h100-sxm -o board.html
assert_equal "$(grep -o -m 1 'class="name ">tensor[^<]*' board.html)" 'class="name ">tensor.fp64'
