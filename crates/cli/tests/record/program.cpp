// A SYCL program that a plain C++ compiler can build: its kernel is OpenCL C.
// The tests find source lines by the "@" tags. Its argument is tour, threads or abort.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include <sys/resource.h>

#include <sycl/backend/opencl.hpp>
#include <sycl/sycl.hpp>

namespace {

constexpr size_t count = 256;

sycl::kernel build_kernel(const sycl::context &context) {
  const char *source = "kernel void twice(global int *v) { v[get_global_id(0)] *= 2; }";
  cl_context native = sycl::get_native<sycl::backend::opencl>(context);
  cl_program program = clCreateProgramWithSource(native, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  return sycl::make_kernel<sycl::backend::opencl>(clCreateKernel(program, "twice", nullptr), context);
}

int run_kernel(sycl::queue &queue) {
  std::vector<int> values(count, 21);
  sycl::kernel twice = build_kernel(queue.get_context());
  sycl::buffer<int> buffer(values.data(), count); // @buffer
  for (int round = 0; round < 2; ++round) {
    auto launch = [&](sycl::handler &group) {
      sycl::accessor accessor(buffer, group, sycl::read_write); // @accessor
      group.set_args(accessor);
      group.parallel_for(sycl::range<1>(count), twice);
    };
    queue.submit(launch); // @submit
  }
  queue.wait(); // @wait
  sycl::host_accessor result(buffer, sycl::read_only); // @host_accessor
  return result[count - 1];
}

void use_unified_memory(sycl::queue &queue) {
  void *memory = sycl::malloc_device(4096, queue); // @malloc
  queue.memset(memory, 0, 4096).wait();            // @memset
  sycl::free(memory, queue);                       // @free
}

void use_images(sycl::queue &queue) {
  std::vector<sycl::float4> pixels(8 * 4);
  constexpr auto format = sycl::image_format::r32g32b32a32_sfloat;
  sycl::image_sampler sampler{sycl::addressing_mode::clamp,
                              sycl::coordinate_normalization_mode::unnormalized,
                              sycl::filtering_mode::nearest};
  sycl::unsampled_image<2> plain(pixels.data(), format, sycl::range<2>(8, 4));          // @unsampled
  sycl::sampled_image<2> sampled(pixels.data(), format, sampler, sycl::range<2>(8, 4)); // @sampled
  queue.submit([&](sycl::handler &group) {
    constexpr auto target = sycl::image_target::host_task;
    using Plain = sycl::unsampled_image_accessor<sycl::float4, 2, sycl::access_mode::write, target>;
    Plain writer(plain, group);                                                   // @task_writer
    sycl::sampled_image_accessor<sycl::float4, 2, target> reader(sampled, group); // @task_reader
    group.host_task([] {});
  });
  sycl::host_unsampled_image_accessor<sycl::float4, 2> writer(plain); // @image_writer
  sycl::host_sampled_image_accessor<sycl::float4, 2> reader(sampled); // @image_reader
}

void provoke_an_error(sycl::queue &queue) {
  try {
    queue.memset(nullptr, 0, 1); // @error
  } catch (const sycl::exception &) {
  }
}

void use_threads(sycl::queue &queue) {
  std::vector<std::thread> threads;
  for (int thread = 0; thread < 8; ++thread)
    threads.emplace_back([&] {
      void *memory = sycl::malloc_device(64, queue);
      for (int round = 0; round < 50; ++round)
        queue.memset(memory, round, 64).wait(); // @threaded
      sycl::free(memory, queue);
    });
  for (std::thread &thread : threads)
    thread.join();
}

void abort_without_a_core_file() {
  rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  std::abort();
}

} // namespace

int main(int argc, char **argv) {
  const std::string mode = argc > 1 ? argv[1] : "tour";
  sycl::queue queue(sycl::cpu_selector_v);
  std::printf("result %d\n", run_kernel(queue));
  std::fflush(stdout);
  if (mode == "abort")
    abort_without_a_core_file();
  if (mode == "threads")
    use_threads(queue);
  use_unified_memory(queue);
  use_images(queue);
  provoke_an_error(queue);
}
