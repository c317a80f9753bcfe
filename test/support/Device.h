// Runs shaders on a driver.

#ifndef STRUCTURIZE_TEST_DEVICE_H
#define STRUCTURIZE_TEST_DEVICE_H

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace structurize::test {

constexpr uint32_t Workgroups = 4;
constexpr size_t BufferWords = 16384;

/// Runs a compute shader in `Workgroups` workgroups on the first Vulkan device,
/// and returns the storage buffer at set 0, binding 0, which starts as zeros.
/// Throws if Vulkan fails.
std::vector<uint32_t> execute(const std::vector<uint32_t> &Shader);

/// Compiles a shader and returns a function that times it. Each call runs the
/// shader as execute() does, Repeats times in one submission, and returns the
/// mean time of a run in seconds.
std::function<double()> prepareTimedRun(const std::vector<uint32_t> &Shader,
                                        unsigned Repeats);

} // namespace structurize::test

#endif
