/* The C interface of wavetap's decoder. Written by `cargo xtask gen-headers`; do not edit. */

#ifndef ROCPROF_TRACE_DECODER_H
#define ROCPROF_TRACE_DECODER_H

#include <stdint.h>

// The result of a call.
enum rocprofiler_thread_trace_decoder_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It worked.
  ROCPROFILER_THREAD_TRACE_DECODER_STATUS_SUCCESS = 0,
  // It failed for another reason.
  ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR = 1,
  // A buffer is too small.
  ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_OUT_OF_RESOURCES = 2,
  // A null pointer or an unknown handle.
  ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_INVALID_ARGUMENT = 3,
  // The data is no thread trace.
  ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_INVALID_SHADER_DATA = 4,
  // This library does not offer it.
  ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_NOT_IMPLEMENTED = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rocprofiler_thread_trace_decoder_status rocprofiler_thread_trace_decoder_status;
#else
typedef uint32_t rocprofiler_thread_trace_decoder_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A warning about a trace.
enum rocprofiler_thread_trace_decoder_info
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Never delivered.
  ROCPROFILER_THREAD_TRACE_DECODER_INFO_NONE = 0,
  // The hardware dropped tokens.
  ROCPROFILER_THREAD_TRACE_DECODER_INFO_DATA_LOST = 1,
  // Some instructions have no PC.
  ROCPROFILER_THREAD_TRACE_DECODER_INFO_STITCH_INCOMPLETE = 2,
  // The trace ends before a wave does.
  ROCPROFILER_THREAD_TRACE_DECODER_INFO_WAVE_INCOMPLETE = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rocprofiler_thread_trace_decoder_info rocprofiler_thread_trace_decoder_info;
#else
typedef uint32_t rocprofiler_thread_trace_decoder_info;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What the record callback's pointer leads to.
enum rocprofiler_thread_trace_decoder_record
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Nothing: the pointer's value is the GPU's major version.
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_GFXIP = 0,
  // Occupancy records.
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_OCCUPANCY = 1,
  // Counter samples, all in one call.
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_PERFEVENT = 2,
  // One wave.
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_WAVE = 3,
  // One info code.
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_INFO = 4,
  // One event.
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_EVENT = 5,
  // Shader-data records.
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_SHADERDATA = 6,
  // Realtime samples.
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_REALTIME = 7,
  // The rate of the realtime clock in Hz, as 64 bits.
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_RT_FREQUENCY = 8,
  // Instructions of the neighbouring SIMD.
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_INST_OTHER_SIMD = 9,
  // One dispatch.
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_DISPATCH = 10,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rocprofiler_thread_trace_decoder_record rocprofiler_thread_trace_decoder_record;
#else
typedef uint32_t rocprofiler_thread_trace_decoder_record;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Points `data` and `size` at the next whole trace and returns non-zero, or returns 0 at the end.
typedef uint64_t (*rocprof_trace_decoder_se_data_callback_t)(uint8_t **data,
                                                             uint64_t *size,
                                                             void *user);

// A status from the caller, who may know values that this library does not.
typedef uint32_t rocprofiler_thread_trace_decoder_status_t;

// Likewise, a record kind.
typedef uint32_t rocprofiler_thread_trace_decoder_record_type_t;

// Takes `count` records, which are valid only during the call. The result is ignored.
typedef rocprofiler_thread_trace_decoder_status_t (*rocprof_trace_decoder_trace_callback_t)(rocprofiler_thread_trace_decoder_record_type_t kind,
                                                                                            void *records,
                                                                                            uint64_t count,
                                                                                            void *user);

// The place of an instruction. All zero means unknown.
typedef struct rocprofiler_thread_trace_decoder_pc_t {
  // An ELF address, or a GPU address if the id is 0.
  uint64_t address;
  // The id that the code object was loaded under.
  uint64_t code_object_id;
} rocprofiler_thread_trace_decoder_pc_t;

// Gives the disassembly at `pc`, without a NUL, and the instruction's size in bytes.
//
// `text_size` comes in as the room in `text` and goes out as the length. If the room is too small, return
// `ERROR_OUT_OF_RESOURCES` and the call is repeated. Any other failure means that there is no code.
typedef rocprofiler_thread_trace_decoder_status_t (*rocprof_trace_decoder_isa_callback_t)(char *text,
                                                                                          uint64_t *code_size,
                                                                                          uint64_t *text_size,
                                                                                          struct rocprofiler_thread_trace_decoder_pc_t pc,
                                                                                          void *user);

// Likewise, an info code.
typedef uint32_t rocprofiler_thread_trace_decoder_info_t;

// Names a decoder that holds code objects.
typedef struct rocprof_trace_decoder_handle_t {
  // Counts up from 1.
  uint64_t handle;
} rocprof_trace_decoder_handle_t;

// A version of the interface.
typedef struct rocprof_trace_decoder_version_t {
  // Of this record, in bytes.
  uint64_t size;
  // The first number.
  uint32_t major;
  // The second number.
  uint32_t minor;
  // The third number.
  uint32_t patch;
} rocprof_trace_decoder_version_t;

// A wave took or released a slot.
typedef struct rocprofiler_thread_trace_decoder_occupancy_t {
  // The kernel's entry point.
  struct rocprofiler_thread_trace_decoder_pc_t pc;
  // In shader cycles, like all times.
  uint64_t time;
  // 0.
  uint8_t reserved;
  // The compute unit or WGP.
  uint8_t cu;
  // The SIMD.
  uint8_t simd;
  // The slot.
  uint8_t wave_id;
  // Bit 0 start, 1-3 micro engine, 4-7 pipe, 8 has a workgroup, 9-15 workgroup, 16-20 cluster.
  uint32_t bits;
} rocprofiler_thread_trace_decoder_occupancy_t;

// Four hardware counters of one compute unit.
typedef struct rocprofiler_thread_trace_decoder_perfevent_t {
  // When.
  int64_t time;
  // The counts.
  uint16_t events[4];
  // The compute unit.
  uint8_t cu;
  // Which four counters.
  uint8_t bank;
} rocprofiler_thread_trace_decoder_perfevent_t;

// A stretch of a wave's timeline.
typedef struct rocprofiler_thread_trace_decoder_wave_state_t {
  // 0 empty, 1 idle, 2 executing, 3 waiting, 4 stalled.
  int32_t state;
  // In cycles.
  int32_t duration;
} rocprofiler_thread_trace_decoder_wave_state_t;

// One execution of an instruction.
typedef struct rocprofiler_thread_trace_decoder_inst_t {
  // The category in bits 0-7, and the stalled cycles above.
  uint32_t category_and_stall;
  // In cycles, the stall included.
  int32_t duration;
  // The first attempt to issue.
  int64_t time;
  // Where it is.
  struct rocprofiler_thread_trace_decoder_pc_t pc;
} rocprofiler_thread_trace_decoder_inst_t;

// A wave that was traced in detail.
typedef struct rocprofiler_thread_trace_decoder_wave_t {
  // The compute unit or WGP.
  uint8_t cu;
  // The SIMD.
  uint8_t simd;
  // The slot.
  uint8_t wave_id;
  // Context switches.
  uint8_t contexts;
  // The micro engine times 16, plus the pipe.
  uint8_t dispatcher;
  // The workgroup's slot.
  uint8_t workgroup_id;
  // The cluster.
  uint8_t cluster_id;
  // 0.
  uint8_t reserved;
  // Of this record, in bytes.
  uint64_t size;
  // When it began.
  int64_t begin_time;
  // When it ended.
  int64_t end_time;
  // How many spans.
  uint64_t timeline_size;
  // How many instructions.
  uint64_t instructions_size;
  // The spans, end to end from the begin time.
  struct rocprofiler_thread_trace_decoder_wave_state_t *timeline_array;
  // The instructions.
  struct rocprofiler_thread_trace_decoder_inst_t *instructions_array;
} rocprofiler_thread_trace_decoder_wave_t;

// Something that happened in the command processor or the trace unit.
typedef struct rocprofiler_thread_trace_decoder_event_t {
  // Of this record, in bytes.
  uint64_t size;
  // When.
  int64_t time;
  // 1 partial flush, 2 bottom of pipe, 3 save context, 5 cache flush, 6 packet loss, 7 and 8 code object
  // load and unload, 9 and 10 trace stall, 11 trace flush, 12 and 13 power stall, 16 rinse, 17 sample.
  uint32_t kind;
  // The micro engine.
  uint8_t me_id;
  // The pipe.
  uint8_t pipe_id;
  // 1 per pipe, 2 bottom of pipe.
  uint16_t flags;
  // The code object's id, for a load or unload.
  uint64_t payload;
  // From a quick scan, where its token begins in the chunk. Otherwise 0.
  uint64_t byte_offset;
} rocprofiler_thread_trace_decoder_event_t;

// A value that a wave wrote into the trace.
typedef struct rocprofiler_thread_trace_decoder_shaderdata_t {
  // When.
  int64_t time;
  // The value.
  uint64_t value;
  // The compute unit or WGP.
  uint8_t cu;
  // The SIMD.
  uint8_t simd;
  // The slot.
  uint8_t wave_id;
  // 1 immediate, 2 privileged.
  uint8_t flags;
  // 0.
  uint32_t reserved;
} rocprofiler_thread_trace_decoder_shaderdata_t;

// The shader clock, paired with the constant-rate clock.
typedef struct rocprofiler_thread_trace_decoder_realtime_t {
  // In cycles.
  int64_t shader_clock;
  // In ticks.
  uint64_t realtime_clock;
  // 0.
  uint64_t reserved;
} rocprofiler_thread_trace_decoder_realtime_t;

// A memory instruction of the neighbouring SIMD.
typedef struct rocprofiler_thread_trace_decoder_inst_other_simd_t {
  // Of this record, in bytes.
  uint64_t size;
  // When.
  int64_t time;
  // How long.
  uint16_t cycles;
  // The traced WGP.
  uint8_t wgp;
  // As in an instruction.
  uint8_t category;
} rocprofiler_thread_trace_decoder_inst_other_simd_t;

// A kernel was launched.
typedef struct rocprofiler_thread_trace_decoder_dispatch_t {
  // Of this record, in bytes.
  uint64_t size;
  // When.
  int64_t time;
  // The micro engine.
  uint8_t me_id;
  // The pipe.
  uint8_t pipe_id;
  // Scalar registers that the dispatch fills.
  uint16_t user_sgprs;
  // 1 and 2 invalidate the scalar and vector cache, 4 restores waves, 8 has scratch.
  int32_t flags;
  // Vector registers.
  uint32_t vgprs;
  // Scalar registers.
  uint32_t sgprs;
  // In bytes.
  uint32_t lds_size;
  // Threads per workgroup in x, y and z.
  uint32_t thread_dim[3];
  // The dispatch packet, or 0.
  uint64_t dispatch_pkt_addr;
  // From a quick scan, where its token begins in the chunk. Otherwise 0.
  uint64_t byte_offset;
  // The kernel's entry point.
  struct rocprofiler_thread_trace_decoder_pc_t entry_point;
} rocprofiler_thread_trace_decoder_dispatch_t;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Decodes each trace that `data` gives, asks `isa` for the code, and hands the results to `records`.
//
// # Safety
// Each callback must keep the contract of its type when given `user`.
rocprofiler_thread_trace_decoder_status rocprof_trace_decoder_parse_data(rocprof_trace_decoder_se_data_callback_t data,
                                                                         rocprof_trace_decoder_trace_callback_t records,
                                                                         rocprof_trace_decoder_isa_callback_t isa,
                                                                         void *user);

// A sentence about an info code. The text is static.
const char *rocprof_trace_decoder_get_info_string(rocprofiler_thread_trace_decoder_info_t info);

// The name of a status. The text is static.
const char *rocprof_trace_decoder_get_status_string(rocprofiler_thread_trace_decoder_status_t status);

// Makes a decoder that holds code objects.
//
// # Safety
// `handle` must be null or writable.
rocprofiler_thread_trace_decoder_status rocprof_trace_decoder_create_handle(struct rocprof_trace_decoder_handle_t *handle);

// Frees a decoder.
rocprofiler_thread_trace_decoder_status rocprof_trace_decoder_destroy_handle(struct rocprof_trace_decoder_handle_t handle);

// Copies a code object in. Traces with load markers find it by `id`, and others by its addresses.
//
// # Safety
// `elf` must be null, or lead to `elf_size` bytes.
rocprofiler_thread_trace_decoder_status rocprof_trace_decoder_codeobj_load(struct rocprof_trace_decoder_handle_t handle,
                                                                           uint64_t id,
                                                                           uint64_t load_address,
                                                                           uint64_t load_size,
                                                                           const void *elf,
                                                                           uint64_t elf_size);

// Drops a code object.
rocprofiler_thread_trace_decoder_status rocprof_trace_decoder_codeobj_unload(struct rocprof_trace_decoder_handle_t handle,
                                                                             uint64_t id);

// Takes code from `isa` instead of the loaded code objects. Null goes back to those.
//
// # Safety
// The callback must keep the contract of its type when given `user`, for as long as it is set.
rocprofiler_thread_trace_decoder_status rocprof_trace_decoder_set_isa_callback(struct rocprof_trace_decoder_handle_t handle,
                                                                               rocprof_trace_decoder_isa_callback_t isa,
                                                                               void *user);

// Takes traces from `data` instead of the buffer given to `parse`. Null goes back to that.
//
// # Safety
// The callback must keep the contract of its type when given `user`, for as long as it is set.
rocprofiler_thread_trace_decoder_status rocprof_trace_decoder_set_se_data_callback(struct rocprof_trace_decoder_handle_t handle,
                                                                                   rocprof_trace_decoder_se_data_callback_t data,
                                                                                   void *user);

// Decodes one trace with a handle's code.
//
// # Safety
// `data` must be null or lead to `size` bytes, and `records` must keep its contract when given `user`.
rocprofiler_thread_trace_decoder_status rocprof_trace_decoder_parse(struct rocprof_trace_decoder_handle_t handle,
                                                                    const void *data,
                                                                    uint64_t size,
                                                                    rocprof_trace_decoder_trace_callback_t records,
                                                                    void *user);

// Reports the dispatches and pipeline events of one chunk of a trace, with their offsets in it and with time 0.
//
// Chunk 0 has the header, and each chunk begins with a whole token. Threads may scan several at once: each waits for
// the state that the one before leaves, and answers `OUT_OF_RESOURCES` after five seconds. A call without data only
// asks whether scanning is supported.
//
// # Safety
// `data` must be null or lead to `size` bytes, and `records` must keep its contract when given `user`.
rocprofiler_thread_trace_decoder_status rocprof_trace_decoder_quick_scan(struct rocprof_trace_decoder_handle_t handle,
                                                                         uint64_t chunk_index,
                                                                         const void *data,
                                                                         uint64_t size,
                                                                         rocprof_trace_decoder_trace_callback_t records,
                                                                         void *user);

// Writes a trace of its own with the bytes of a chunk from `first_offset` up to `end_offset`.
//
// The chunks before it must have been scanned. `output_size` gives the room at `output`, and gets the size of the
// result. If the room is too small, the answer is `OUT_OF_RESOURCES`.
//
// # Safety
// `data` must be null or lead to `size` bytes. `output_size` must be null or writable, and `output` null or with
// room for that many bytes.
rocprofiler_thread_trace_decoder_status rocprof_trace_decoder_build_standalone(struct rocprof_trace_decoder_handle_t handle,
                                                                               uint64_t chunk_index,
                                                                               const void *data,
                                                                               uint64_t size,
                                                                               uint64_t first_offset,
                                                                               uint64_t end_offset,
                                                                               void *output,
                                                                               uint64_t *output_size);

// Gives the version of AMD's interface that this library has.
//
// # Safety
// `version` must be null or writable.
rocprofiler_thread_trace_decoder_status rocprof_trace_decoder_get_version(struct rocprof_trace_decoder_version_t *version);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ROCPROF_TRACE_DECODER_H */
