// radv-stats IN OUT: compiles a compute shader with one storage buffer for an
// RDNA 2 chip, which need not be installed, and writes the numbers of its
// vector registers and of its instructions to OUT. This is a separate program
// because the Vulkan loader takes its driver from the environment.

#include "support/Compilers.h"

#include "llvm/ADT/StringMap.h"

#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#include <vulkan/vulkan.hpp>

namespace structurize::test {

static llvm::StringMap<uint64_t> compileForStatistics(const Words &Shader) {
  vk::ApplicationInfo Application("test", 1, nullptr, 0, VK_API_VERSION_1_2);
  vk::Instance Instance = vk::createInstance({{}, &Application});
  float Priority = 1;
  vk::DeviceQueueCreateInfo Queues({}, 0, 1, &Priority);
  const char *Extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
  vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR Feature(VK_TRUE);
  vk::Device Device = Instance.enumeratePhysicalDevices().at(0).createDevice(
      {{}, Queues, {}, Extension, nullptr, &Feature});

  constexpr auto Compute = vk::ShaderStageFlagBits::eCompute;
  vk::DescriptorSetLayoutBinding Binding(0, vk::DescriptorType::eStorageBuffer,
                                         1, Compute);
  vk::DescriptorSetLayout Set = Device.createDescriptorSetLayout({{}, Binding});
  vk::ComputePipelineCreateInfo PipelineInfo(
      vk::PipelineCreateFlagBits::eCaptureStatisticsKHR,
      {{}, Compute, Device.createShaderModule({{}, Shader}), "main"},
      Device.createPipelineLayout({{}, Set}));
  vk::Pipeline Pipeline = Device.createComputePipeline({}, PipelineInfo).value;

  vk::DispatchLoaderDynamic Calls(Instance, vkGetInstanceProcAddr, Device);
  llvm::StringMap<uint64_t> Statistics;
  for (const vk::PipelineExecutableStatisticKHR &Statistic :
       Device.getPipelineExecutableStatisticsKHR({Pipeline, 0}, Calls))
    Statistics[Statistic.name.data()] = Statistic.value.u64;
  return Statistics;
}

} // namespace structurize::test

int main(int Count, char **Arguments) try {
  using namespace structurize::test;
  if (Count != 3)
    return 1;
  setenv("VK_DRIVER_FILES", STRUCTURIZE_RADV, /*overwrite=*/1);
  setenv("RADV_FORCE_FAMILY", "navi21", /*overwrite=*/1);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", /*overwrite=*/1);
  auto Statistics = compileForStatistics(toWords(readText(Arguments[1])));
  // The count before scheduling is the exact one. The final count is rounded
  // up, and includes the spare registers that the scheduler spends.
  writeText(Arguments[2], std::to_string(Statistics["Pre-Sched VGPRs"]) + " " +
                              std::to_string(Statistics["Instructions"]));
  return 0;
} catch (const std::exception &Failure) {
  llvm::errs() << Failure.what() << "\n";
  return 1;
}
