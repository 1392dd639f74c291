// The little of HIP's header that the program needs: conda-forge's package has only the libraries.
#pragma once

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1) : x(x), y(1), z(1) {}
};
using Stream = struct ihipStream_t *;
using Size = unsigned long;
enum { TO_DEVICE = 1, TO_HOST, ON_DEVICE };

extern "C" {
int __hipPushCallConfiguration(dim3 grid, dim3 block, Size lds = 0, Stream = nullptr);
int hipDeviceSynchronize();
int hipEventCreate(void **event);
int hipEventDestroy(void *event);
int hipEventRecord(void *event, Stream);
int hipFree(void *);
int hipFreeAsync(void *, Stream);
int hipGetLastError();
int hipGraphInstantiate(void **executable, void *graph, void **, char *, Size);
int hipGraphLaunch(void *executable, Stream);
int hipHostMalloc(void **, Size, unsigned flags);
int hipLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **, unsigned lds, Stream);
int hipLaunchHostFunc(Stream, void (*)(void *), void *);
int hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **, Size lds, Stream);
int hipMalloc(void **, Size);
int hipMallocAsync(void **, Size, Stream);
int hipMemGetInfo(Size *free, Size *total);
int hipMemcpy(void *to, const void *from, Size, int kind);
int hipMemcpyAsync(void *to, const void *from, Size, int kind, Stream);
int hipModuleGetFunction(void **function, void *module, const char *name);
int hipModuleLaunchKernel(void *function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                          unsigned lds, Stream, void **arguments, void **extra);
int hipModuleLoad(void **module, const char *path);
int hipModuleUnload(void *module);
int hipSetDevice(int);
int hipStreamBeginCapture(Stream, int mode);
int hipStreamCreateWithFlags(Stream *, unsigned flags);
int hipStreamEndCapture(Stream, void **graph);
int hipStreamSynchronize(Stream);
int hipStreamWaitEvent(Stream, void *event, unsigned flags);
}
