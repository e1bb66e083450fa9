"""What each probe and tuned workload claims of its instructions, and whether a listing bears that out."""
import collections
import dataclasses
import math
import re


def product(threads):
    """A matrix instruction's operations are 2 M N K, over the threads that issue it together."""
    return lambda m, n, k: 2 * int(m) * int(n) * int(k) / threads


# An instruction's name, what it computes, and its operations per thread. The first match counts.
ARITHMETIC = [
    # NVIDIA
    (r"FFMA(\.FTZ)?", "fp32", 2),
    (r"DFMA", "fp64", 2),
    (r"HFMA2(\.MMA)?\.BF16_V2", "bf16", 4),
    (r"HFMA2(\.MMA)?", "fp16", 4),
    (r"IMAD", "int32", 2),
    (r"IDP\.4A\.S8\.S8", "int8", 8),
    (r"MUFU\.RCP", "div", 1),
    (r"MUFU\.SQRT", "sqrt", 1),
    (r"MUFU\.SIN", "sin", 1),
    (r"HMMA\.884\.F32\.F32\.STEP\d", "tensor.fp16", 16),  # a quarter of four products
    (r"HMMA\.(16)(8)(\d+)\.F32\.TF32", "tensor.tf32", product(32)),
    (r"HMMA\.(16)(8)(\d+)\.F32\.BF16", "tensor.bf16", product(32)),
    (r"HMMA\.(16)(8)(\d+)\.F32", "tensor.fp16", product(32)),
    (r"HMMA\.(16)(8)(\d+)\.F16", "tensor.fp16.acc16", product(32)),
    (r"DMMA\.(16|8)x?(8)x?(\d+)", "tensor.fp64", product(32)),
    (r"IMMA\.(16|8)(8)(\d+)\.S8\.S8", "tensor.int8", product(32)),
    (r"QMMA\.SF\.(16)(8)(32)\.F32\.E4M3.*", "tensor.fp8", product(32)),
    (r"QMMA\.(16)(8)(32)\.F32\.E4M3.*", "tensor.fp8", product(32)),
    (r"OMMA\.SF\.(16)(8)(64)\.F32\.E2M1.*", "tensor.fp4", product(32)),
    (r"HGMMA\.SP\.(\d+)x(\d+)x(\d+)\.F32\.BF16", "tensor.bf16.sparse", product(128)),
    (r"QGMMA\.SP\.(\d+)x(\d+)x(\d+)\.F32\.E4M3.*", "tensor.fp8.sparse", product(128)),
    (r"IGMMA\.SP\.(\d+)x(\d+)x(\d+)\.S8\.S8", "tensor.int8.sparse", product(128)),
    (r"HGMMA\.(\d+)x(\d+)x(\d+)\.F32\.TF32", "tensor.tf32", product(128)),
    (r"HGMMA\.(\d+)x(\d+)x(\d+)\.F32\.BF16", "tensor.bf16", product(128)),
    (r"HGMMA\.(\d+)x(\d+)x(\d+)\.F32", "tensor.fp16", product(128)),
    (r"HGMMA\.(\d+)x(\d+)x(\d+)\.F16", "tensor.fp16.acc16", product(128)),
    (r"QGMMA\.(\d+)x(\d+)x(\d+)\.F32\.E4M3.*", "tensor.fp8", product(128)),
    (r"IGMMA\.(\d+)x(\d+)x(\d+)\.S8\.S8", "tensor.int8", product(128)),
    # AMD
    (r"v_pk_fma_f32", "fp32", 4),
    (r"v_(dual_)?fma(c|ak|mk)?_f32(_e\d+)?", "fp32", 2),
    (r"v_fmac?_f64(_e\d+)?", "fp64", 2),
    (r"v_pk_fmac?_f16", "fp16", 4),
    (r"v_mul_lo_u32|v_mad(_co)?_u64_u32", "int32", 2),
    (r"v_dot4c?_i32_iu?8(_e\d+)?", "int8", 8),
    (r"v_rcp_f32\w*", "div", 1),
    (r"v_sqrt_f32\w*", "sqrt", 1),
    (r"v_sin_f32\w*", "sin", 1),
    *((rf"v_{unit}_\w+_(\d+)x(\d+)x(\d+)_?{suffix}", "tensor." + name, product(lanes))
      for unit, lanes in (("mfma", 64), ("wmma", 32))
      for name, suffix in (("fp64", "f64"), ("tf32", "xf32"), ("bf16", "bf16(?:_1k)?"), ("fp16", "f16"),
                           ("fp8", "fp8_fp8"), ("int8", "iu?8"))),
    # Intel
    (r"mad:f", "fp32", 2),
    (r"mad:hf", "fp16", 2),
    (r"mac[hl]:u?d", "int32", 2),
    (r"dp4a:u?d", "int8", 8),
    (r"math\.inv:f", "div", 1),
    (r"math\.sqt:f", "sqrt", 1),
    (r"math\.sin:f", "sin", 1),
    (r"dpas\.8x8:hf", "tensor.fp16", 256),
    (r"dpas\.8x8:bf", "tensor.bf16", 256),
    (r"dpas\.8x8:b", "tensor.int8", 512),
]

# The probes that are one instruction and no arithmetic: its name on NVIDIA's and AMD's chips, and the work that
# it counts as. A 64-bit product is several instructions, of which one makes a wide result.
SINGLE = {
    "int64.mad": (r"IMAD\.WIDE\.U32|v_mad(_co)?_u64_u32", 2),
    "fp32.rsqrt": (r"MUFU\.RSQ|v_rsq_f32\w*", 1),
    "fp32.exp2": (r"MUFU\.EX2|v_exp_f32\w*", 1),
    "fp32.from_int": (r"I2FP?(\.F32\.S32)?|v_cvt_f32_i32\w*", 1),
    "fp32.to_int": (r"F2I\.TRUNC\.NTZ|v_cvt_i32_f32\w*", 1),
    "fp32.to_bf16": (r"F2FP\.BF16.*PACK_AB", 2),
    "shuffle": (r"SHFL\.IDX", 1),
    "barrier": (r"BAR\.SYNC.*|s_barrier(_wait)?", 1),
    "latency.constant": (r"LDC|s_load_(dword|b32)", 1),
    "latency.cluster": (r"LD\.E", 1),
    "cluster.read": (r"LD\.E\.128.*", 16),
    "l2.write": (r"STG\.E\.128.*|global_store_(dwordx4|b128)", 16),
    "shared.write": (r"STS\.128|ds_(write|store)_b128", 16),
    "atomic.shared": (r"ATOMS\.ADD|ds_add_u32", 1),
    **{f"atomic.{name}": (r"REDG?\.E\.ADD.*|global_atomic_add(_u32)?", 1) for name in ("word", "spread", "scattered")},
}

# tcgen05 takes its shape and format from a register, so the audit must trust the kernel for those: 128 x 256
# results over 128 threads, and 32 bytes of k.
TCGEN05 = {"tensor.tf32": ("UTCHMMA", 8), "tensor.bf16": ("UTCHMMA", 16), "tensor.fp16": ("UTCHMMA", 16),
           "tensor.fp16.acc16": ("UTCHMMA", 16), "tensor.fp8": ("UTCQMMA", 32), "tensor.int8": ("UTCIMMA", 32),
           "tensor.fp4": ("UTCOMMA", 64)}

# Formats that a chip lacks, where it is the compiler that says so.
LACKING = re.compile(r"cuda/sm_75 ((latency\.)?(bf16\.fma|mma\.bf16)|tensor\.(fp64|tf32|bf16))|opencl/xe-12\.55 fp64\.fma")

# These take no slot of an arithmetic unit.
FREE = re.compile(r"NOP|s_nop|s_delay_alu|s_wait.*|s_clause|sync\..*|nop|illegal|s_code_end")

# For each kernel or id, the most other instructions per intended one in its inner loop. None: it is bound by memory.
OTHERS_MOST = {"chains": 0.1, "special": 5, "tensor": 1.5, "filter_tuned": 0.6, "matmul_tuned": 0.75,
               "matmul_tma": 0.1, "decode_tuned": None, "decode_ring": None,
               "matmul_tensor": 15, "layer_filter": None, "particles_tuned": None, "transpose_tuned": None,
               "stream_add": None, "int32.mad": 2,  # Intel has no 32-bit multiply-add
               "add_globally": 14, "add_locally": 0.2, "cache_write": 4, "chase_constant": 2.2, "chase_cluster": 2.2,
               "cluster.read": 4, "latency.wgmma.bf16": 8, "int64_mad": 3.1, "group_barrier": 10, "fp32_div": 1.1, "fp32_sin": 1.1,
               **dict.fromkeys(("int32_mad", "fp32_sqrt", "fp32_rsqrt", "fp32_exp2", "fp32_from_int", "fp32_to_int", "fp32_to_bf16",
                                "warp_shuffle"), 0.05)}
WIDE_LOAD = re.compile(r"LDG.*\.128|UTMALDG.*|global_load_(dwordx4|b128)|load\.ugm\.d32x4")


def numbers(defines):
    return {name: int(value) if value.isdigit() else value for name, value in (word.split("=") for word in defines.split())}


def others_most(benchmark, kernel):
    """False if it is not audited."""
    return OTHERS_MOST.get(benchmark, OTHERS_MOST.get(kernel, False))


def intended(benchmark):
    if benchmark in SINGLE:
        return benchmark
    if benchmark.startswith("latency."):
        return intended(benchmark.removeprefix("latency."))
    if benchmark.endswith("mma.bf16"):
        return "tensor.bf16"
    if benchmark.startswith("tensor."):
        return benchmark.removesuffix(".constant")
    first, _, second = benchmark.partition(".")
    if second in ("div", "sqrt", "sin"):
        return second
    return first if second in ("fma", "mad", "dot") else {"tensor": "tensor.bf16", "fp8": "tensor.fp8"}.get(second, "fp32")


def arithmetic(instruction, wanted):
    """What it computes, and how many operations per thread; or None."""
    if wanted in SINGLE:
        return (wanted, SINGLE[wanted][1]) if re.fullmatch(SINGLE[wanted][0], instruction.name) else None
    if wanted in TCGEN05 and instruction.name.startswith(TCGEN05[wanted][0]):
        return wanted, 2 * 256 * TCGEN05[wanted][1]
    if instruction.name.startswith("HFMA2") and "-RZ, RZ" in instruction.operands:  # it loads a constant
        return None
    for pattern, kind, operations in ARITHMETIC:
        if found := re.fullmatch(pattern, instruction.name):
            return kind, instruction.share * (operations(*found.groups()) if callable(operations) else operations)
    return None


def nesting(instructions, wanted, all_own):
    """For each instruction: how many of the kernel's own loops around `wanted` ones it is in, and how often the
    loops that the compiler left in place of unrolling repeat it."""
    loops = {}  # by their first instruction
    for end, each in enumerate(instructions):
        if each.target is not None and any(each.target <= at <= end for at in wanted):
            loops[each.target] = end, None if all_own else each.trips
    for i in range(len(instructions)):
        around = [trips for start, (end, trips) in loops.items() if start <= i <= end]
        yield around.count(None), math.prod(filter(None, around))


def product_block(kernel, settings):
    if kernel == "matmul_tuned":
        return settings["GROUP"] * settings["TM"] * settings["TN"] * settings["BK"]
    if kernel == "matmul_tma":
        return (settings["GROUP"] - 128) * 8 * settings["TN"] * 8
    number_bytes = 1 if settings["KIND"] == "FP8" else 2
    return (settings["GROUP"] // 2 - 64) * settings["BN"] * 128 / number_bytes if settings["WGMMA"] else 128 * 128 * 64 / number_bytes


def iterations(kernel, settings, variant, depth):
    """How often a thread runs code that is `depth` loops deep in a launch, on average over all threads."""
    if kernel == "filter_tuned":
        return settings["TAPS"] // 3 if depth else 1
    if kernel.startswith("matmul_"):  # each trip of the inner loop makes a block of this many multiply-adds
        trips = variant["work"] / 2 / product_block(kernel, settings) / variant["launches"][0]["threads"] * settings["GROUP"]
        fetching = 128 if kernel == "matmul_tma" or settings.get("WGMMA") else 0  # threads that do nothing else
        return trips * (1 - fetching / settings["GROUP"])
    if kernel == "cache_write" and not settings["OWN"]:  # the trips multiply the groups
        return 1
    unrolled = 1 if settings.get("WGMMA") else 4
    return variant["trips"] * (settings["ROUNDS"] / unrolled if kernel == "tensor" and depth > 1 else 1)


@dataclasses.dataclass
class Judgement:
    faults: list[str]  # no variant may have one
    waste: list[str]  # the tuner takes the fastest, so one first variant without any is enough
    intended: list  # the inner loop's instructions that do the counted work
    summary: str


def judge(benchmark, variant, listing):
    launch = variant["launches"][0]
    kernel, wanted, instructions = launch["kernel"], intended(benchmark), listing.instructions
    settings = numbers(launch["defines"])
    faults, waste = ["it spills registers"] if listing.spills else [], []
    if others_most(benchmark, kernel) is None or benchmark == "conv3.tuned":
        wide = sum(bool(WIDE_LOAD.search(each.name + each.operands)) for each in instructions)
        return Judgement(faults, [] if wide else ["it has no 16-byte load"], [], f"{wide} loads of 16 bytes")
    if wanted == "int8" and variant["lower_bound"]:
        return Judgement(faults, ["it is emulated"], [], "emulated, and a lower bound")

    # A matrix instruction of another format is an emulation, whose count is worth telling too.
    work = {i: found for i, each in enumerate(instructions) if (found := arithmetic(each, wanted))
            and (found[0] == wanted or found[0].startswith("tensor.") and wanted.startswith("tensor."))}
    places = list(nesting(instructions, work, all_own="SLIDING" in settings or "NEIGHBOURS" in settings))
    deepest = max((places[i][0] for i in work), default=0)
    if not work or (deepest == 0 and kernel != "filter_tuned"):
        return Judgement(faults + [f"no loop holds an instruction for {wanted}"], [], [], "")
    runs = {i: repeats * iterations(kernel, settings, variant, depth) for i, (depth, repeats) in enumerate(places)
            if (depth == deepest or kernel == "filter_tuned") and not FREE.fullmatch(instructions[i].name)}
    work = {i: found for i, found in work.items() if i in runs}
    if runs.keys().isdisjoint(listing.spills):  # a value that waits in memory until the loop ends costs nothing
        faults = []
    names = collections.Counter(instructions[i].name for i in work)
    names = ", ".join(f"{count} {name}" for name, count in names.items())
    if any(kind != wanted for kind, _ in work.values()):
        faults.append(f"{wanted} is emulated with {names}")
    done = sum(runs[i] * operations for i, (_, operations) in work.items()) * launch["threads"] / variant["work"]
    if benchmark.startswith("latency."):  # its work is the steps of one chain
        done = sum(runs[i] for i in work) / variant["work"]
    if not 0.999999 < done < 1.01:
        (faults if done < 1 else waste).append(f"it does {done:.3g} times the work that is counted")
    packed = 2 if "v_pk_fma_f32" in names and kernel != "chains" else 1  # whose operands must be moved into pairs
    others = sum(runs[i] for i in runs if i not in work) / sum(runs[i] for i in work)
    if others > others_most(benchmark, kernel) * packed:
        waste.append(f"{others:.2f} other instructions for each intended one")
    return Judgement(faults, waste, [instructions[i] for i in work], f"{names}; {others:.2f} others each")


def share_of(instructions, test):
    return sum(map(test, instructions)) / len(instructions) if instructions else 0


def distinct_sources(instruction):
    sources = re.findall(r"\b(r\d+|acc\d+)\.", instruction.operands)[1:]
    return len(set(sources)) == 3


# The form that a chip needs for its peak. Some variant that --quick tries must have it in 95% of its arithmetic.
PEAK_FORMS = [
    (r"gfx1100|gfx1201", r"fp32\.fma", "dual issue", lambda each: each.name.startswith("v_dual_")),
    (r"gfx90a|gfx942", r"fp32\.fma", "packed fp32", lambda each: each.name == "v_pk_fma_f32"),
    (r"xe-12\.55", r"fp(32|16)\.fma", "three distinct sources", distinct_sources),
    (r"cuda/sm_90", r"tensor\.(?!fp64|fp4).*|(matmul|convnet)\.(tensor|fp8)", "wgmma", lambda each: "GMMA" in each.name),
    (r"sm_1[01]\d", r"tensor\.(tf32|bf16|fp16|fp8|fp4)(\.acc16)?", "tcgen05", lambda each: each.name.startswith("UTC")),
    (r"sm_1[01]0", r"tensor\.int8", "tcgen05", lambda each: each.name.startswith("UTC")),
    (r"sm_12\d", r"tensor\.fp[84]", "block scaling", lambda each: ".SF." in each.name),
    (r"gfx(9..|1[12]..)|xe-12\.55", r"tensor\.(fp16|bf16|int8)", "a matrix instruction", lambda each: True),
]


def judge_race(chip, benchmark, judgements):
    """The faults of an id as a whole, from the variants that --quick tries."""
    lean = [each for each in judgements if not each.waste]
    if judgements and not lean:
        return ["no first variant is lean: " + "; ".join(judgements[0].waste)]
    return [f"no first variant uses {name}" for chips, ids, name, test in PEAK_FORMS
            if re.search(f"({chips})$", chip) and re.fullmatch(ids, benchmark)
            and not any(share_of(each.intended, test) >= 0.95 for each in lean)]
