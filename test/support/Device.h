#ifndef STRUCTURIZE_TEST_DEVICE_H
#define STRUCTURIZE_TEST_DEVICE_H

#include <cstdint>
#include <vector>

namespace structurize::test {

struct Execution {
  std::vector<uint32_t> Buffer;
  /// Of the fastest run.
  double Seconds = 0;
};

/// Runs a compute shader in 4 workgroups on the first Vulkan device, with a
/// zeroed 64 KiB storage buffer at set 0, binding 0. Throws if Vulkan fails.
Execution execute(const std::vector<uint32_t> &Shader, unsigned Runs = 1);

} // namespace structurize::test

#endif
