#include "base/hash.h"
#include "base/process.h"
#include "bench/telemetry/telemetry.h"
#include "cli/measuring.h"
#include "cli/terminal.h"
#include "record/measurements.h"
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

/* Only a file can be read again in each round. */
static off_t input_offset(void) {
    struct stat input;
    if (fstat(STDIN_FILENO, &input) != 0)
        return -1;
    if (S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode))
        print_warning("a pipe can be read only once, so the program gets no standard input; to give it one, "
                      "redirect a file with <");
    return S_ISREG(input.st_mode) ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1;
}

bool program_begin(UserProgram *program, Args *args, Error *error) {
    Request *request = &args->request;
    *program = (UserProgram){.arena = &args->arena};
    if (!args->rest)
        return true;
    if (!args->rest[0])
        return FAIL(error, "no program follows --; give one, as in: -- ./app");
    if (!chooses_program(request->only))
        request->only = arena_format(program->arena, "program.*,%s", request->only);
    if (!chooses_program(request->only))
        return FAIL(error, "--only leaves out every row of the program that follows --");
    if (!process_can_run(args->rest[0], error))
        return false;
    request->has_program = true;
    program->timed = (TimedProgram){args->rest, request->only, input_offset(),
                                    .timeout_seconds = args->program_timeout_seconds};
    return true;
}

/* Its 16 bits miss one change in 65,536, and cannot confirm a guess at a secret among the arguments. */
static char *command_digest(const char *name, const char *const *arguments) {
    uint64_t hash = hash_string(HASH_START, name);
    for (; *arguments; arguments++)
        hash = hash_string(hash, *arguments);
    return string_format("%04x", (unsigned)((hash ^ hash >> 16 ^ hash >> 32 ^ hash >> 48) & 0xffff));
}

void program_measure(UserProgram *program, bool again, unsigned rounds, const Record *base,
                     const Supervisor *supervisor, Record *record) {
    if (!program->timed.command)
        return;
    Record **timed = again ? &program->second : &program->first;
    if (!*timed) {
        program->timed.interrupted = supervisor->interrupted;
        program->timed.progress = supervisor->progress;
        if (record->complete)
            print_note("Running %s up to %u times", program->timed.command[0],
                       1 + rounds * (program_has_row(&program->timed, base, PROGRAM_KERNELS) ? 2 : 1));
        const HostTimes start = host_times();
        *timed = record_keep(program->arena, program_time(&program->timed, rounds, base));
        (*timed)->run.host_load = host_load_since(start);
        (*timed)->program->command_digest =
            command_digest((*timed)->program->name, program->timed.command + 1);
        progress_clear();
    }
    program_add_to_record(record, *timed);
}
