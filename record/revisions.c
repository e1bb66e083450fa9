#include "record/revisions.h"
#include <fnmatch.h>
#include <math.h>
#include <string.h>

/* Each row raises by one the revision of the ids that it names, on the devices that it names. All three are
 * globs, and a device that does not tell counts as "". Rows are only ever added, at the end. */
typedef struct {
    const char *ids, *backend, *architecture;
    const char *reason;
    enum { ON_ALL, NOT_ON_CPUS, ONLY_ON_CPUS } devices;
} Change;

static const Change changes[] = {
    {"tensor.fp8?(.constant|.sustained)", "opencl", "@(sm_90|sm_10?|sm_110)",
     .reason = "the chip only emulates this instruction, and four times its work was counted"},
    {"tensor.@(tf32|bf16|fp16|fp8)?(.constant|.sustained)", "cuda", "@(sm_10?|sm_110)",
     .reason = "it now uses tcgen05, the chip's fastest instruction"},
    {"tensor.int8?(.constant|.sustained)", "cuda", "@(sm_100|sm_101|sm_110)",
     .reason = "it now uses tcgen05, the chip's fastest instruction"},
    {"tensor.fp8?(.constant|.sustained)", "cuda", "sm_12?",
     .reason = "it now uses the faster block-scaled form"},
    {"fp32.fma*", "opencl", "gfx1[12]*", .reason = "it now has a form that the chip issues in pairs"},
    {"fp@(32|16).fma*", "opencl", "xe-12.5[567]", .reason = "it now has a form that reads no register twice"},
    {"fp16.fma*", "opencl", "adreno*", .reason = "it now has a form without fma(), which the chip emulates"},
    {"int8.dot*", "opencl", "@(gfx908|gfx90a|gfx94?|gfx95?|gfx103?|gfx1[12]*|xe-*|mali-*|adreno*)",
     .reason = "it now uses the chip's dot product, where the driver offers one"},
    {"conv15.tuned*", "opencl", "!(sm_*)", "it now loops over the filter's rows, and no longer spills",
     NOT_ON_CPUS},
    {"conv7.tuned*", "opencl", "xe-*", .reason = "it now has a form that Intel's compiler unrolls"},
    {"conv@(3|7|15).tuned*", "opencl", "*", "its block of sums now fits a CPU's registers, and it prefetches",
     ONLY_ON_CPUS},
    {"matmul.tuned*", "opencl", "*", "it now reuses more of A in a CPU's caches, and prefetches",
     ONLY_ON_CPUS},
    {"transpose.tuned*", "opencl", "*", "it now reads and writes a CPU's memory in long runs", ONLY_ON_CPUS},
    {"layer.*", "opencl", "*", "its reads, arithmetic and writes now overlap on a CPU", ONLY_ON_CPUS},
    {"matmul.tuned*", "*", "*", "it now has a faster kernel", NOT_ON_CPUS},
    {"matmul.tensor*", "cuda", "*", .reason = "it now has a faster kernel"},
    {"conv15.tuned*", "*", "!(xe-*|mali-*|adreno*)", "it now has a form that makes more pixels per thread",
     NOT_ON_CPUS},
    {"matmul.vendor*", "cuda", "!(sm_90)", .reason = "it now takes the fastest of cuBLAS's algorithms"},
    {"conv7.tuned*", "opencl", "!(sm_*)", "it now has a form that makes more pixels per thread", NOT_ON_CPUS},
    {"l2.read*", "cuda", "sm_90", .reason = "it now has a form with many short work-groups"},
    {"transpose.tuned*", "cuda", "sm_90", .reason = "its reads now make L2 write the output back sooner"},
    {"decode.tuned*", "cuda", "sm_90", .reason = "it now has a form that is faster where L2 bounds it"},
    {.ids = NULL},
};

static const char release_1_0_hashes[] =
    "004de8a4b1c29264 0c3df48f828826a0 0c48268f8290d01b 1e64c844fa9057aa 1f9286d6e3ec2d33 21b500546c5ab163 "
    "267c0810524a500f 26a4957167b1c428 26aec77167ba6da3 2d57f0bcc7fa1bd9 2fc6029ff416d474 329016b821fc10d0 "
    "329a48b82204ba4b 33b9a08fc7ff6788 33c06c8fc8052dda 33c3d28fc8081103 3730c70ea5e1f656 39805ab681077635 "
    "3983c0b6810a595e 3ab09ddaa3f5ec2d 3ab403daa3f8cf56 3cf98f20435f3715 3da5380df91df3af 3da71dbc2298e545 "
    "404c221a05dbaf6e 4391aa7e0acc00fd 439f427e0ad78da1 43a2a87e0ada70ca 43a60e7e0add53f3 43a9747e0ae0371c "
    "43b0407e0ae5fd6e 46e1886a32129980 47001e6a322c95f1 4706ea6a32325c43 470a506a32353f6c 47111c6a323b05be "
    "4714826a323de8e7 48c316e8364b6ab0 4ac88645051cffa9 4c38adab329ad9c8 5111ce537607e3c5 5945b347892ca9aa "
    "63d2e2b01ecef828 6aa6064d49c39469 6af22467421eea84 6e03c07927d44600 6f53a8215a876bd4 6f5dda215a90154f "
    "722f6393319a2fa0 763a0cd7d25d3699 77493f8e12bec00e 7d6a1c33c71f9f5e 7debf3ca6f66f12c 7def59ca6f69d455 "
    "7df2bfca6f6cb77e 8012ab722b420074 801cdd722b4aa9ef 8101e26230d41ee0 8814fb4fd3025d9b 8c1784ecd4a67ca2 "
    "8ce44e5f28679ec0 8ce7b45f286a81e9 8cee805f2870483b 8d58ecd05a018f2d 8ddb467d5142612b 908bfb03f021698c "
    "90962d03f02a1307 9929472ec8292159 992cad2ec82c0482 9930132ec82ee7ab 9da972fa6c75cdcd a2476c6de764aca3 "
    "a43c3c10199e540a a862a5d7ff2e3f98 af03abdf5f93c6be ba112ce26602124f ce51cfd6a0eea0cb cec98e0dc1cf40e0 "
    "d107a8e8045dea4a d2a257c3f729d2e7 db95c023283f11e8 db9ff2232847bb63 df09395d5f2a60c8 df136b5d5f330a43 "
    "df3e7c0675913607 e2a4714f5ff2cb15 ebb3a3ff9d509289 ebb709ff9d5375b2 ec791b332cef731a f0fce09fcf1dd0f7 "
    "f4245412c86039fb f83753769f304c7e f9f5a07da55a7884 f9ffd27da56321ff ";

static bool matches(const char *glob, const char *name) {
    return fnmatch(glob, name ? name : "", FNM_EXTMATCH) == 0;
}

static bool applies(const Change *change, const char *id, const DeviceFacts *device) {
    return matches(change->ids, id) && matches(change->backend, device->backend) &&
           matches(change->architecture, device->architecture) &&
           change->devices != (device->type == DEVICE_CPU ? NOT_ON_CPUS : ONLY_ON_CPUS);
}

unsigned revision_now(const char *id, const DeviceFacts *device) {
    unsigned revision = 1;
    for (const Change *change = changes; change->ids; change++)
        revision += applies(change, id, device);
    return revision;
}

const char *revision_reason(const char *id, unsigned revision, const DeviceFacts *device) {
    unsigned reached = 1;
    for (const Change *change = changes; change->ids; change++)
        if (applies(change, id, device) && ++reached == revision)
            return change->reason;
    return NULL;
}

double revision_of_hash(const char *hash) {
    bool whole = hash && strlen(hash) == 16 && !strchr(hash, ' ');
    return whole && strstr(release_1_0_hashes, hash) ? 1 : NAN;
}
