// A HIP program whose arguments are the steps that it takes. src/lib.rs lists them.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "kernels.h"

extern "C" {
KERNEL alpha() { LOOP(5, "v_not_b32 v4, v4"); }
KERNEL beta() { LOOP(7, "v_bfrev_b32 v4, v4"); }
KERNEL gamma() { LOOP(3, "v_xor_b32 v4, v4, v4"); }
}

template <typename T> KERNEL scale(T *) { LOOP(13, "v_min_u32 v4, v4, v4"); }

#define CHECK(CALL)                                                                                \
  if (int status = (CALL)) {                                                                       \
    fprintf(stderr, "%s gave %d\n", #CALL, status);                                                \
    exit(90);                                                                                      \
  }

namespace {

constexpr int MOST = 16;
constexpr int WORKGROUP = 64;
constexpr size_t BUFFER_BYTES = 4 << 20;

// What one thread has chosen so far.
struct Context {
  int gpu = 0;
  int stream = 0;
  Stream streams[MOST][MOST] = {};
  void *module = nullptr;
  const char *step = nullptr;
};

void take(Context &, const char *step);

// What follows `name` and a colon, or null if the step has another name.
const char *after(const char *step, const char *name) {
  size_t length = strlen(name);
  if (strncmp(step, name, length) != 0) return nullptr;
  return step[length] == ':' ? step + length + 1 : step[length] == 0 ? "" : nullptr;
}

// Stream 0 is HIP's default stream.
Stream stream_of(Context &context) {
  constexpr unsigned NON_BLOCKING = 1;
  Stream &stream = context.streams[context.gpu % MOST][context.stream % MOST];
  if (context.stream != 0 && !stream) CHECK(hipStreamCreateWithFlags(&stream, NON_BLOCKING));
  return stream;
}

char *allocate() {
  void *buffer;
  CHECK(hipMalloc(&buffer, BUFFER_BYTES));
  return static_cast<char *>(buffer);
}

void fault(Context &context, const char *where) {
  char *address = nullptr;
  if (const char *bytes = after(where, "past")) address = allocate() + BUFFER_BYTES + atoi(bytes);
  if (after(where, "freed")) {
    // A first launch allocates memory of its own, which could take the freed buffer's place.
    address = allocate();
    store<<<1, WORKGROUP, 0, stream_of(context)>>>(reinterpret_cast<int *>(address));
    CHECK(hipFree(address));
  }
  printf("storing to %#lx\n", reinterpret_cast<unsigned long>(address));
  store<<<1, WORKGROUP, 0, stream_of(context)>>>(reinterpret_cast<int *>(address));
}

void copy() {
  static char sent[1 << 20], received[sizeof sent];
  for (size_t index = 0; index < sizeof sent; index++) sent[index] = static_cast<char>(index % 251);
  char *first = allocate(), *second = allocate();
  CHECK(hipMemcpy(first, sent, sizeof sent, TO_DEVICE));
  CHECK(hipMemcpy(second, first, sizeof sent, ON_DEVICE));
  CHECK(hipMemcpy(received, second, sizeof sent, TO_HOST));
  CHECK(memcmp(sent, received, sizeof sent));
  CHECK(hipFree(first));
  CHECK(hipFree(second));
}

void download(Context &context) {
  static thread_local void *pinned, *source;
  if (!pinned) CHECK(hipHostMalloc(&pinned, BUFFER_BYTES, 0));
  if (!source) source = allocate();
  CHECK(hipMemcpyAsync(pinned, source, BUFFER_BYTES, TO_HOST, stream_of(context)));
}

void use_pool(Context &context) {
  void *buffer;
  int sent[1024] = {1, 2, 3}, received[1024] = {};
  Stream stream = stream_of(context);
  CHECK(hipMallocAsync(&buffer, sizeof sent, stream));
  store<<<1, WORKGROUP, 0, stream>>>(static_cast<int *>(buffer));
  CHECK(hipMemcpyAsync(buffer, sent, sizeof sent, TO_DEVICE, stream));
  CHECK(hipMemcpyAsync(received, buffer, sizeof sent, TO_HOST, stream));
  CHECK(hipFreeAsync(buffer, stream));
  CHECK(hipStreamSynchronize(stream));
  CHECK(memcmp(sent, received, sizeof sent));
}

// As a caching allocator does.
void hoard() {
  size_t free, total;
  void *all;
  CHECK(hipMemGetInfo(&free, &total));
  CHECK(hipMalloc(&all, free - (8 << 20)));
}

void launch_graph(Context &context, int nodes) {
  constexpr int THIS_THREAD = 1;
  void *graph, *executable;
  Stream recorded;
  CHECK(hipStreamCreateWithFlags(&recorded, 0));
  CHECK(hipStreamBeginCapture(recorded, THIS_THREAD));
  beta<<<1, WORKGROUP, 0, recorded>>>();
  for (int node = 0; node < nodes; node++) alpha<<<1, WORKGROUP, 0, recorded>>>();
  CHECK(hipStreamEndCapture(recorded, &graph));
  CHECK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  CHECK(hipGraphLaunch(executable, stream_of(context)));
}

// Makes the next of three streams wait for the present one, and goes on there.
void change_stream(Context &context) {
  void *event;
  CHECK(hipEventCreate(&event));
  CHECK(hipEventRecord(event, stream_of(context)));
  context.stream = context.stream % 3 + 1;
  CHECK(hipStreamWaitEvent(stream_of(context), event, 0));
  CHECK(hipEventDestroy(event));
}

void mix(Context &context, unsigned seed, int count) {
  const char *steps[] = {"alpha:2", "beta", "gamma:3", "scale", "repeat:300:gamma", "download"};
  constexpr int PLAIN = sizeof steps / sizeof *steps;
  seed = seed * MOST + context.stream;
  for (int done = 0; done < count; done++) {
    int choice = rand_r(&seed) % (PLAIN + 2);
    if (choice < PLAIN) take(context, steps[choice]);
    else if (choice == PLAIN) change_stream(context);
    else CHECK(hipStreamSynchronize(stream_of(context)));
  }
}

// Holds the runtime's callback thread until a kernel of another stream has finished.
void block_callbacks(Context &context) {
  static int stage;
  auto wait = [](void *) {
    __atomic_store_n(&stage, 1, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(&stage, __ATOMIC_SEQ_CST) != 2) usleep(1000);
  };
  Stream other;
  CHECK(hipStreamCreateWithFlags(&other, 1));
  gamma<<<1, WORKGROUP, 0, stream_of(context)>>>();
  CHECK(hipDeviceSynchronize());
  CHECK(hipLaunchHostFunc(other, wait, nullptr));
  while (__atomic_load_n(&stage, __ATOMIC_SEQ_CST) != 1) usleep(1000);
  alpha<<<1, WORKGROUP, 0, stream_of(context)>>>();
  CHECK(hipStreamSynchronize(stream_of(context)));
  __atomic_store_n(&stage, 2, __ATOMIC_SEQ_CST);
}

void call_wavetap(const char *name) {
  const char *plugin = getenv("WAVETAP_HSA_TOOL");
  if (plugin) reinterpret_cast<void (*)()>(dlsym(dlopen(plugin, RTLD_NOW), name))();
}

void meet(const char *name) {
  char own[256];
  snprintf(own, sizeof own, "%s.%d", name, getpid());
  fclose(fopen(own, "w"));
  while (access(name, F_OK) != 0) usleep(10000);
}

void launch_plugin(Context &context, unsigned workgroups) {
  void *function;
  CHECK(hipModuleGetFunction(&function, context.module, "plugin"));
  CHECK(hipModuleLaunchKernel(function, workgroups, 1, 1, WORKGROUP, 1, 1, 0, stream_of(context),
                              nullptr, nullptr));
}

void *run_thread(void *argument) {
  Context &context = *static_cast<Context *>(argument);
  CHECK(hipSetDevice(context.gpu));
  take(context, context.step);
  CHECK(hipDeviceSynchronize());
  return nullptr;
}

void run_threads(const Context &parent, int count, const char *step) {
  static Context contexts[MOST];
  pthread_t threads[MOST];
  CHECK(count >= MOST);
  for (int index = 0; index < count; index++) {
    contexts[index] = {.gpu = parent.gpu, .stream = index + 1, .module = parent.module, .step = step};
    CHECK(pthread_create(&threads[index], nullptr, run_thread, &contexts[index]));
  }
  for (int index = 0; index < count; index++) CHECK(pthread_join(threads[index], nullptr));
}

void run_child(const char *steps) {
  char program[4096] = {}, *arguments[MOST + 2] = {program};
  CHECK(readlink("/proc/self/exe", program, sizeof program - 1) < 0);
  char *rest = strdup(steps);
  for (int index = 1; rest && index <= MOST; index++) arguments[index] = strsep(&rest, ",");
  pid_t child;
  int outcome;
  CHECK(posix_spawn(&child, program, nullptr, nullptr, arguments, environ));
  CHECK(waitpid(child, &outcome, 0) < 0 || outcome != 0);
}

// Counts this thread's own CPU time, in batches that fit into the queue, and reports the best batch.
void time_launches(Context &context, int count) {
  constexpr int BATCH = 200;
  double best = 1e18;
  for (int done = 0; done < count; done += BATCH) {
    timespec begin, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &begin);
    for (int index = 0; index < BATCH; index++) gamma<<<1, WORKGROUP, 0, stream_of(context)>>>();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    CHECK(hipDeviceSynchronize());
    double spent = (end.tv_sec - begin.tv_sec) * 1e9 + (end.tv_nsec - begin.tv_nsec);
    best = spent < best ? spent : best;
  }
  printf("%.0f ns per launch\n", best / BATCH);
}

// Returns false if the step names no kernel.
bool launch(Context &context, const char *step) {
  const char *colon = strchr(step, ':');
  unsigned groups = colon ? atoi(colon + 1) : 1;
  if (after(step, "alpha")) alpha<<<groups, WORKGROUP, 0, stream_of(context)>>>();
  else if (after(step, "beta")) beta<<<groups, WORKGROUP, 0, stream_of(context)>>>();
  else if (after(step, "gamma")) gamma<<<groups, WORKGROUP, 0, stream_of(context)>>>();
  else if (after(step, "scale")) scale<float><<<groups, WORKGROUP, 0, stream_of(context)>>>(nullptr);
  else if (after(step, "trap")) trap<<<groups, WORKGROUP, 0, stream_of(context)>>>();
  else if (after(step, "illegal")) illegal<<<groups, WORKGROUP, 0, stream_of(context)>>>();
  else if (after(step, "lds")) alpha<<<1, WORKGROUP, groups, stream_of(context)>>>();
  else if (after(step, "graph")) launch_graph(context, groups);
  else if (after(step, "plugin")) launch_plugin(context, groups);
  else if (const char *where = after(step, "fault")) fault(context, where);
  else return false;
  CHECK(hipGetLastError());
  return true;
}

void take(Context &context, const char *step) {
  const char *rest;
  if (launch(context, step)) return;
  if ((rest = after(step, "gpu"))) {
    CHECK(hipSetDevice(context.gpu = atoi(rest)));
  } else if ((rest = after(step, "repeat"))) {
    for (int left = atoi(rest); left > 0; left--) take(context, strchr(rest, ':') + 1);
  } else if (after(step, "load")) {
    CHECK(hipModuleLoad(&context.module, MODULE_PATH));
  } else if (after(step, "unload")) {
    CHECK(hipDeviceSynchronize());
    CHECK(hipModuleUnload(context.module));
  } else if (after(step, "cooperative")) {
    CHECK(hipLaunchCooperativeKernel(reinterpret_cast<const void *>(alpha), 2, WORKGROUP, nullptr, 0,
                                     stream_of(context)));
  } else if (after(step, "status")) {
    printf("status %d\n", hipDeviceSynchronize());
    _exit(0);
  } else if (after(step, "sync")) {
    CHECK(hipDeviceSynchronize());
  }
  else if ((rest = after(step, "stream"))) context.stream = atoi(rest);
  else if ((rest = after(step, "threads"))) run_threads(context, atoi(rest), strchr(rest, ':') + 1);
  else if ((rest = after(step, "child"))) run_child(rest);
  else if ((rest = after(step, "time"))) time_launches(context, atoi(rest));
  else if ((rest = after(step, "sleep"))) usleep(1000 * atoi(rest));
  else if ((rest = after(step, "exit"))) exit(atoi(rest));
  else if ((rest = after(step, "mix"))) mix(context, atoi(rest), atoi(strchr(rest, ':') + 1));
  else if ((rest = after(step, "meet"))) meet(rest);
  else if (after(step, "resume")) call_wavetap("wavetap_resume");
  else if (after(step, "pause")) call_wavetap("wavetap_pause");
  else if (after(step, "callback")) block_callbacks(context);
  else if (after(step, "copy")) copy();
  else if (after(step, "download")) download(context);
  else if (after(step, "pooled")) use_pool(context);
  else if (after(step, "hoard")) hoard();
  else if (after(step, "abort")) abort();
  else if (after(step, "kill")) raise(SIGKILL);
  else {
    fprintf(stderr, "unknown step %s\n", step);
    exit(91);
  }
}

} // namespace

int main(int count, char **steps) {
  static Context context;
  bool used[MOST] = {};
  setvbuf(stdout, nullptr, _IOLBF, 0);
  for (int index = 1; index < count; index++) {
    take(context, steps[index]);
    used[context.gpu % MOST] = true;
  }
  for (int gpu = 0; gpu < MOST; gpu++) {
    if (!used[gpu]) continue;
    CHECK(hipSetDevice(gpu));
    CHECK(hipDeviceSynchronize());
  }
  puts("done");
}
