#include "support/Device.h"

#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#include <vulkan/vulkan.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace structurize::test {
namespace {

constexpr size_t BufferWords = 16384;

/// All that does not depend on the shader.
struct Device {
  Device() {
    vk::ApplicationInfo Application("test", 1, nullptr, 0, VK_API_VERSION_1_2);
    Instance = vk::createInstanceUnique({{}, &Application});
    vk::PhysicalDevice Gpu = Instance->enumeratePhysicalDevices().at(0);
    float Priority = 1;
    vk::DeviceQueueCreateInfo Queues({}, 0, 1, &Priority);
    Own = Gpu.createDeviceUnique({{}, Queues});
    createBuffer(Gpu);

    constexpr auto Storage = vk::DescriptorType::eStorageBuffer;
    vk::DescriptorSetLayoutBinding Binding(0, Storage, 1,
                                           vk::ShaderStageFlagBits::eCompute);
    SetLayout = Own->createDescriptorSetLayoutUnique({{}, Binding});
    Layout = Own->createPipelineLayoutUnique({{}, *SetLayout});
    vk::DescriptorPoolSize Size(Storage, 1);
    Sets = Own->createDescriptorPoolUnique({{}, 1, Size});
    Set = Own->allocateDescriptorSets({*Sets, *SetLayout}).at(0);
    vk::DescriptorBufferInfo Whole(*Buffer, 0, VK_WHOLE_SIZE);
    Own->updateDescriptorSets(
        vk::WriteDescriptorSet(Set, 0, 0, Storage, {}, Whole), {});
    Commands = Own->createCommandPoolUnique({{}, 0});
  }

  void createBuffer(vk::PhysicalDevice Gpu) {
    Buffer = Own->createBufferUnique({{},
                                      BufferWords * sizeof(uint32_t),
                                      vk::BufferUsageFlagBits::eStorageBuffer});
    vk::MemoryRequirements Needs = Own->getBufferMemoryRequirements(*Buffer);
    auto Mappable = vk::MemoryPropertyFlagBits::eHostVisible |
                    vk::MemoryPropertyFlagBits::eHostCoherent;
    uint32_t Kind = 0;
    while ((Needs.memoryTypeBits >> Kind & 1) == 0 ||
           (Gpu.getMemoryProperties().memoryTypes.at(Kind).propertyFlags &
            Mappable) != Mappable)
      ++Kind;
    Memory = Own->allocateMemoryUnique({Needs.size, Kind});
    Own->bindBufferMemory(*Buffer, *Memory, 0);
    Mapped = static_cast<uint32_t *>(Own->mapMemory(*Memory, 0, VK_WHOLE_SIZE));
  }

  vk::UniqueInstance Instance;
  vk::UniqueDevice Own;
  vk::UniqueDeviceMemory Memory;
  vk::UniqueBuffer Buffer;
  vk::UniqueDescriptorSetLayout SetLayout;
  vk::UniquePipelineLayout Layout;
  vk::UniqueDescriptorPool Sets;
  vk::UniqueCommandPool Commands;
  vk::DescriptorSet Set;
  uint32_t *Mapped = nullptr;
};

} // namespace

Execution execute(const std::vector<uint32_t> &Shader, unsigned Runs) {
  // Never destroyed, because the driver's own statics may go first.
  static const Device &Shared = *new Device;
  vk::Device Own = *Shared.Own;
  vk::UniqueShaderModule Code = Own.createShaderModuleUnique({{}, Shader});
  vk::ComputePipelineCreateInfo Stage(
      {}, {{}, vk::ShaderStageFlagBits::eCompute, *Code, "main"},
      *Shared.Layout);
  vk::UniquePipeline Pipeline =
      Own.createComputePipelineUnique({}, Stage).value;

  auto Recorded = Own.allocateCommandBuffersUnique(
      {*Shared.Commands, vk::CommandBufferLevel::ePrimary, 1});
  vk::CommandBuffer Work = *Recorded.at(0);
  Work.begin(vk::CommandBufferBeginInfo());
  Work.bindPipeline(vk::PipelineBindPoint::eCompute, *Pipeline);
  Work.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *Shared.Layout, 0,
                          Shared.Set, {});
  Work.dispatch(4, 1, 1);
  Work.pipelineBarrier(vk::PipelineStageFlagBits::eComputeShader,
                       vk::PipelineStageFlagBits::eHost, {},
                       vk::MemoryBarrier(vk::AccessFlagBits::eShaderWrite,
                                         vk::AccessFlagBits::eHostRead),
                       {}, {});
  Work.end();

  double Fastest = HUGE_VAL;
  for (; Runs != 0; --Runs) {
    std::fill_n(Shared.Mapped, BufferWords, 0);
    auto Start = std::chrono::steady_clock::now();
    Own.getQueue(0, 0).submit(vk::SubmitInfo({}, {}, Work));
    Own.waitIdle();
    std::chrono::duration<double> Spent =
        std::chrono::steady_clock::now() - Start;
    Fastest = std::min(Fastest, Spent.count());
  }
  return {{Shared.Mapped, Shared.Mapped + BufferWords}, Fastest};
}

} // namespace structurize::test
