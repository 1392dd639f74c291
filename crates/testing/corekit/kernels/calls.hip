// A kernel that calls a function that calls another. It is never run.
#define CALLED __attribute__((device, noinline))

CALLED int inner(int value) {
  if (value < 0)
    __builtin_trap();
  return value * 3;
}

CALLED int outer(int value) { return inner(value) + 1; }

__attribute__((global)) void calling(int *out) {
  out[1] = outer(out[0]);
}
