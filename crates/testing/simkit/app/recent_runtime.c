// Stands for a runtime after ROCm 7.2, on top of a real one that it is linked with.
//
// Loaded as the first tool, it gives later tools an AMD table of the newest length. That holds
// hsa_amd_queue_create and hsa_amd_counted_queue_acquire, which pass no hook on their way down. The layouts
// follow AMD's headers, and share nothing with wavetap's bindings.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_ARGUMENT = 0x1001, PACKET_BYTES = 64, SDMA = 1 };

typedef struct { uint32_t major, bytes, step, reserved; } Version;
typedef struct { Version version; void *functions[93]; } AmdTable;
typedef struct { Version version; void *functions[]; } CoreTable;
typedef struct { Version version; CoreTable *core; AmdTable *amd; } RootTable;

typedef struct {
  uint16_t version, flags;
  uint8_t engine, reserved_header[3];
  uint32_t ring_bytes, priority;
  void *callback, *data, *queue;
  const uint32_t *cu_mask;
  uint32_t type, private_bytes, cu_mask_bits, reserved_compute[3];
  uint32_t traffic_class;
  uint8_t reserved[20];
} Descriptor;

typedef int Create(uint64_t agent, uint32_t packets, uint32_t type, void *callback, void *data, uint32_t,
                   uint32_t, void **queue);
typedef int CreateSeveral(uint64_t agent, Descriptor *, uint32_t count);
typedef int Acquire(uint64_t agent, uint32_t type, uint32_t priority, void *callback, void *data,
                    uint64_t flags, void **queue);

enum { CORE_QUEUE_CREATE = 7, AMD_COUNTED_QUEUE_ACQUIRE = 76, AMD_QUEUE_CREATE = 86 };
_Static_assert(offsetof(AmdTable, functions[AMD_QUEUE_CREATE]) == 704, "as in hsa_api_trace.h");

static AmdTable table;
static Create *create;

static int create_one(uint64_t agent, Descriptor *wanted) {
  wanted->queue = NULL;
  if (wanted->version != 1) return INVALID_ARGUMENT;
  // A queue of packets does for a copy engine's, since nothing is submitted to it.
  uint32_t type = wanted->engine == SDMA ? 0 : wanted->type;
  return create(agent, wanted->ring_bytes / PACKET_BYTES, type, wanted->callback, wanted->data, UINT32_MAX,
                UINT32_MAX, &wanted->queue);
}

static int create_several(uint64_t agent, Descriptor *wanted, uint32_t count) {
  int first_error = 0;
  for (uint32_t index = 0; index < count; index++) {
    int status = create_one(agent, &wanted[index]);
    if (first_error == 0) first_error = status;
  }
  return first_error;
}

static int acquire(uint64_t agent, uint32_t type, uint32_t priority, void *callback, void *data,
                   uint64_t flags, void **queue) {
  return create(agent, 64, type, callback, data, UINT32_MAX, UINT32_MAX, queue);
}

bool OnLoad(RootTable *root) {
  create = root->core->functions[CORE_QUEUE_CREATE];
  memcpy(&table, root->amd, root->amd->version.bytes);
  table.version.bytes = sizeof table;
  table.functions[AMD_COUNTED_QUEUE_ACQUIRE] = acquire;
  table.functions[AMD_QUEUE_CREATE] = create_several;
  root->amd = &table;
  return true;
}

// With the variable set, it stands for a way of making queues that wavetap has yet to hear of.
int hsa_amd_queue_create(uint64_t agent, Descriptor *wanted, uint32_t count) {
  CreateSeveral *function = table.functions[AMD_QUEUE_CREATE];
  return (getenv("WAVETAP_SIM_UNKNOWN_QUEUES") ? create_several : function)(agent, wanted, count);
}

// Calls hsa_amd_counted_queue_acquire with its usual arguments.
int acquire_counted_queue(uint64_t agent, void **queue) {
  return ((Acquire *)table.functions[AMD_COUNTED_QUEUE_ACQUIRE])(agent, 0, 1, NULL, NULL, 0, queue);
}
