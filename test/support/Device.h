// Runs shaders on a driver.

#ifndef STRUCTURIZE_TEST_DEVICE_H
#define STRUCTURIZE_TEST_DEVICE_H

#include <cstdint>
#include <functional>
#include <vector>

namespace structurize::test {

/// Runs a compute shader in 4 workgroups on the first Vulkan device, and
/// returns the storage buffer at set 0, binding 0: 64 KiB, zeroed at the start.
/// Throws if Vulkan fails.
std::vector<uint32_t> execute(const std::vector<uint32_t> &Shader);

/// Compiles a shader. Each call of the result runs it as execute() does,
/// Repeats times in one submission, and returns the seconds for one of them.
std::function<double()> prepare(const std::vector<uint32_t> &Shader,
                                unsigned Repeats);

} // namespace structurize::test

#endif
