/* Uses the library as a C program would: handles TRACE CODE_OBJECT LOAD_ADDRESS */
#undef NDEBUG
#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

#include "rocprof_trace_decoder.h"

#define STATUS(name) ROCPROFILER_THREAD_TRACE_DECODER_STATUS_##name
#define RECORD(name) ROCPROFILER_THREAD_TRACE_DECODER_RECORD_##name

typedef struct { uint8_t *data; uint64_t size; int times; } file_t;
typedef struct { uint64_t majors, major, waves, instructions, matched, occupancy, dispatches, infos; } totals_t;

static file_t read_file(const char *path) {
    file_t file = {malloc(1 << 24), 0, 0};
    FILE *input = fopen(path, "rb");
    assert(file.data && input);
    file.size = fread(file.data, 1, 1 << 24, input);
    fclose(input);
    return file;
}

static uint32_t count(uint32_t kind, void *records, uint64_t size, void *user) {
    totals_t *totals = user;
    if (kind == RECORD(GFXIP)) totals->majors++, totals->major = (uintptr_t)records;
    if (kind == RECORD(OCCUPANCY)) totals->occupancy += size;
    if (kind == RECORD(INFO)) totals->infos += size;
    if (kind == RECORD(EVENT) || kind == RECORD(DISPATCH)) assert(size == 1);
    if (kind == RECORD(DISPATCH)) totals->dispatches++;
    if (kind == RECORD(WAVE)) {
        const rocprofiler_thread_trace_decoder_wave_t *wave = records;
        assert(size == 1 && wave->size == sizeof *wave && wave->timeline_size > 0);
        totals->waves++;
        totals->instructions += wave->instructions_size;
        for (uint64_t i = 0; i < wave->instructions_size; i++)
            totals->matched += wave->instructions_array[i].pc.address != 0;
    }
    return STATUS(SUCCESS);
}

static uint64_t repeat_trace(uint8_t **data, uint64_t *size, void *user) {
    file_t *trace = user;
    *data = trace->data;
    *size = trace->size;
    return trace->times-- > 0;
}

/* Every line is the end of the program, in a text too long for the first attempt. */
static uint32_t long_text(char *text, uint64_t *code_size, uint64_t *text_size,
                          rocprofiler_thread_trace_decoder_pc_t pc, void *user) {
    (void)pc, (void)user;
    uint64_t room = *text_size;
    *text_size = 1000;
    if (room < *text_size) return STATUS(ERROR_OUT_OF_RESOURCES);
    memset(text, ' ', *text_size);
    memcpy(text, "s_endpgm", 8);
    *code_size = 4;
    return STATUS(SUCCESS);
}

static void show(const char *step, rocprof_trace_decoder_handle_t handle, file_t trace) {
    totals_t t = {0};
    assert(rocprof_trace_decoder_parse(handle, trace.data, trace.size, count, &t) == STATUS(SUCCESS));
    assert(t.majors == 1);
    printf("%s: gfx%" PRIu64 " waves %" PRIu64 " instructions %" PRIu64 " matched %" PRIu64 " occupancy %" PRIu64
           " dispatches %" PRIu64 " infos %" PRIu64 "\n",
           step, t.major, t.waves, t.instructions, t.matched, t.occupancy, t.dispatches, t.infos);
}

static void misuse(rocprof_trace_decoder_handle_t handle, file_t trace, file_t code) {
    totals_t totals = {0};
    assert(rocprof_trace_decoder_create_handle(NULL) == STATUS(ERROR_INVALID_ARGUMENT));
    assert(rocprof_trace_decoder_parse_data(NULL, count, long_text, NULL) == STATUS(ERROR_INVALID_ARGUMENT));
    assert(rocprof_trace_decoder_parse(handle, trace.data, trace.size, NULL, NULL) == STATUS(ERROR_INVALID_ARGUMENT));
    assert(rocprof_trace_decoder_parse(handle, NULL, 8, count, &totals) == STATUS(ERROR_INVALID_ARGUMENT));
    assert(rocprof_trace_decoder_parse(handle, code.data, code.size, count, &totals) == STATUS(ERROR_INVALID_SHADER_DATA));
    assert(rocprof_trace_decoder_codeobj_load(handle, 9, 0, 0, trace.data, trace.size) == STATUS(ERROR));
    assert(rocprof_trace_decoder_codeobj_unload(handle, 9) == STATUS(ERROR));
    assert(!strcmp(rocprof_trace_decoder_get_status_string(99), "STATUS_UNKNOWN"));
    assert(strstr(rocprof_trace_decoder_get_status_string(STATUS(SUCCESS)), "_SUCCESS"));
    assert(strstr(rocprof_trace_decoder_get_info_string(ROCPROFILER_THREAD_TRACE_DECODER_INFO_DATA_LOST), "lost"));
}

static uint32_t note_dispatch(uint32_t kind, void *records, uint64_t size, void *user) {
    const rocprofiler_thread_trace_decoder_dispatch_t *dispatch = records;
    if (kind != RECORD(DISPATCH)) return STATUS(SUCCESS);
    assert(size == 1 && dispatch->time == 0 && dispatch->entry_point.code_object_id == 1);
    *(uint64_t *)user = dispatch->byte_offset;
    return STATUS(SUCCESS);
}

typedef struct { rocprof_trace_decoder_handle_t handle; file_t chunk; uint64_t offset; } scan_t;

static int scan_second_chunk(void *argument) {
    scan_t *scan = argument;
    return rocprof_trace_decoder_quick_scan(scan->handle, 1, scan->chunk.data, scan->chunk.size, note_dispatch, &scan->offset);
}

/* Parts the trace just in front of its dispatch, and starts on the second chunk first. */
static file_t cut_out_dispatch(rocprof_trace_decoder_handle_t handle, file_t trace) {
    uint64_t border = 0, none = 0;
    assert(!rocprof_trace_decoder_quick_scan(handle, 0, NULL, 0, NULL, NULL));
    assert(!rocprof_trace_decoder_quick_scan(handle, 0, trace.data, trace.size, note_dispatch, &border) && border > 8);

    scan_t scan = {{0}, {trace.data + border, trace.size - border, 0}, 99};
    assert(!rocprof_trace_decoder_create_handle(&scan.handle));
    thrd_t thread;
    int status;
    assert(thrd_create(&thread, scan_second_chunk, &scan) == thrd_success);
    assert(!rocprof_trace_decoder_quick_scan(scan.handle, 0, trace.data, border, note_dispatch, &none) && none == 0);
    assert(thrd_join(thread, &status) == thrd_success && status == STATUS(SUCCESS) && scan.offset == 0);

    file_t cut = {malloc(2 * trace.size), 1, 0};
#define BUILD(index, end) \
    rocprof_trace_decoder_build_standalone(scan.handle, index, scan.chunk.data, scan.chunk.size, 0, end, cut.data, &cut.size)
    assert(BUILD(7, scan.chunk.size) == STATUS(ERROR_INVALID_ARGUMENT));
    assert(BUILD(1, UINT64_MAX) == STATUS(ERROR_INVALID_ARGUMENT));
    assert(BUILD(1, scan.chunk.size) == STATUS(ERROR_OUT_OF_RESOURCES) && cut.size > scan.chunk.size);
    assert(BUILD(1, scan.chunk.size) == STATUS(SUCCESS));
    assert(!rocprof_trace_decoder_destroy_handle(scan.handle));
    return cut;
}

int main(int argc, char **argv) {
    assert(argc == 4);
    file_t trace = read_file(argv[1]), code = read_file(argv[2]);
    rocprof_trace_decoder_handle_t handle;
    assert(rocprof_trace_decoder_create_handle(&handle) == STATUS(SUCCESS) && handle.handle == 1);
    misuse(handle, trace, code);

    assert(!rocprof_trace_decoder_codeobj_load(handle, 1, strtoull(argv[3], NULL, 0), 1 << 20, code.data, code.size));
    free(code.data);
    show("loaded", handle, trace);

    file_t cut = cut_out_dispatch(handle, trace);
    show("cut", handle, cut);
    free(cut.data);

    rocprof_trace_decoder_version_t version;
    assert(rocprof_trace_decoder_get_version(NULL) == STATUS(ERROR_INVALID_ARGUMENT));
    assert(!rocprof_trace_decoder_get_version(&version) && version.size == 24 && version.minor == 2 && version.patch == 2);

    file_t twice = {trace.data, trace.size, 2};
    assert(!rocprof_trace_decoder_set_se_data_callback(handle, repeat_trace, &twice));
    show("twice", handle, (file_t){0});
    assert(!rocprof_trace_decoder_set_se_data_callback(handle, NULL, NULL));

    assert(!rocprof_trace_decoder_set_isa_callback(handle, long_text, NULL));
    show("text", handle, trace);
    assert(!rocprof_trace_decoder_set_isa_callback(handle, NULL, NULL));

    assert(!rocprof_trace_decoder_codeobj_unload(handle, 1));
    show("unloaded", handle, trace);

    assert(rocprof_trace_decoder_destroy_handle(handle) == STATUS(SUCCESS));
    assert(rocprof_trace_decoder_destroy_handle(handle) == STATUS(ERROR_INVALID_ARGUMENT));
    free(trace.data);
    return 0;
}
