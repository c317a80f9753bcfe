// The Vulkan calls that run one compute shader.

#include "support/Device.h"

#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#include <vulkan/vulkan.hpp>

#include <chrono>
#include <memory>

namespace structurize::test {
namespace {

/// The Vulkan objects that do not depend on the shader.
struct Device {
  Device() {
    vk::ApplicationInfo Application("test", 1, nullptr, 0, VK_API_VERSION_1_2);
    Instance = vk::createInstanceUnique({{}, &Application});
    vk::PhysicalDevice Gpu = Instance->enumeratePhysicalDevices().at(0);
    float Priority = 1;
    vk::DeviceQueueCreateInfo Queues({}, 0, 1, &Priority);
    Logical = Gpu.createDeviceUnique({{}, Queues});
    createBuffer(Gpu);

    constexpr auto Storage = vk::DescriptorType::eStorageBuffer;
    vk::DescriptorSetLayoutBinding Binding(0, Storage, 1,
                                           vk::ShaderStageFlagBits::eCompute);
    SetLayout = Logical->createDescriptorSetLayoutUnique({{}, Binding});
    Layout = Logical->createPipelineLayoutUnique({{}, *SetLayout});
    vk::DescriptorPoolSize Size(Storage, 1);
    DescriptorPool = Logical->createDescriptorPoolUnique({{}, 1, Size});
    Set = Logical->allocateDescriptorSets({*DescriptorPool, *SetLayout}).at(0);
    vk::DescriptorBufferInfo BufferInfo(*Buffer, 0, VK_WHOLE_SIZE);
    Logical->updateDescriptorSets(
        vk::WriteDescriptorSet(Set, 0, 0, Storage, {}, BufferInfo), {});
    CommandPool = Logical->createCommandPoolUnique({{}, 0});
  }

  void createBuffer(vk::PhysicalDevice Gpu) {
    Buffer = Logical->createBufferUnique(
        {{},
         BufferWords * sizeof(uint32_t),
         vk::BufferUsageFlagBits::eStorageBuffer |
             vk::BufferUsageFlagBits::eTransferDst});
    vk::MemoryRequirements Requirements =
        Logical->getBufferMemoryRequirements(*Buffer);
    auto Mappable = vk::MemoryPropertyFlagBits::eHostVisible |
                    vk::MemoryPropertyFlagBits::eHostCoherent;
    uint32_t MemoryType = 0;
    while ((Requirements.memoryTypeBits >> MemoryType & 1) == 0 ||
           (Gpu.getMemoryProperties().memoryTypes.at(MemoryType).propertyFlags &
            Mappable) != Mappable)
      ++MemoryType;
    Memory = Logical->allocateMemoryUnique({Requirements.size, MemoryType});
    Logical->bindBufferMemory(*Buffer, *Memory, 0);
    Mapped =
        static_cast<uint32_t *>(Logical->mapMemory(*Memory, 0, VK_WHOLE_SIZE));
  }

  vk::UniqueInstance Instance;
  vk::UniqueDevice Logical;
  vk::UniqueDeviceMemory Memory;
  vk::UniqueBuffer Buffer;
  vk::UniqueDescriptorSetLayout SetLayout;
  vk::UniquePipelineLayout Layout;
  vk::UniqueDescriptorPool DescriptorPool;
  vk::UniqueCommandPool CommandPool;
  vk::DescriptorSet Set;
  uint32_t *Mapped = nullptr;
};

const Device &sharedDevice() {
  // It is never destroyed, because the driver's statics may be destroyed first.
  static const Device &Shared = *new Device;
  return Shared;
}

/// Makes all earlier writes visible to the stage that comes next.
void awaitWrites(vk::CommandBuffer CommandBuffer, vk::PipelineStageFlags Next) {
  CommandBuffer.pipelineBarrier(
      vk::PipelineStageFlagBits::eAllCommands, Next, {},
      vk::MemoryBarrier(vk::AccessFlagBits::eMemoryWrite,
                        vk::AccessFlagBits::eMemoryRead |
                            vk::AccessFlagBits::eMemoryWrite),
      {}, {});
}

/// A shader's pipeline, and the commands that run it.
struct Recording {
  Recording(const std::vector<uint32_t> &Shader, unsigned Repeats) {
    const Device &Shared = sharedDevice();
    vk::Device Logical = *Shared.Logical;
    vk::UniqueShaderModule Code =
        Logical.createShaderModuleUnique({{}, Shader});
    vk::ComputePipelineCreateInfo Stage(
        {}, {{}, vk::ShaderStageFlagBits::eCompute, *Code, "main"},
        *Shared.Layout);
    Pipeline = Logical.createComputePipelineUnique({}, Stage).value;

    CommandBuffer = std::move(
        Logical
            .allocateCommandBuffersUnique(
                {*Shared.CommandPool, vk::CommandBufferLevel::ePrimary, 1})
            .at(0));
    CommandBuffer->begin(vk::CommandBufferBeginInfo());
    CommandBuffer->bindPipeline(vk::PipelineBindPoint::eCompute, *Pipeline);
    CommandBuffer->bindDescriptorSets(vk::PipelineBindPoint::eCompute,
                                      *Shared.Layout, 0, Shared.Set, {});
    for (; Repeats != 0; --Repeats) {
      CommandBuffer->fillBuffer(*Shared.Buffer, 0, VK_WHOLE_SIZE, 0);
      awaitWrites(*CommandBuffer, vk::PipelineStageFlagBits::eComputeShader);
      CommandBuffer->dispatch(Workgroups, 1, 1);
      awaitWrites(*CommandBuffer, vk::PipelineStageFlagBits::eTransfer |
                                      vk::PipelineStageFlagBits::eHost);
    }
    CommandBuffer->end();
  }

  void run() const {
    vk::Device Logical = *sharedDevice().Logical;
    Logical.getQueue(0, 0).submit(vk::SubmitInfo({}, {}, *CommandBuffer));
    Logical.waitIdle();
  }

  vk::UniquePipeline Pipeline;
  vk::UniqueCommandBuffer CommandBuffer;
};

} // namespace

std::vector<uint32_t> execute(const std::vector<uint32_t> &Shader) {
  Recording(Shader, 1).run();
  const uint32_t *Words = sharedDevice().Mapped;
  return {Words, Words + BufferWords};
}

std::function<double()> prepareTimedRun(const std::vector<uint32_t> &Shader,
                                        unsigned Repeats) {
  return [Recorded = std::make_shared<Recording>(Shader, Repeats), Repeats] {
    auto Start = std::chrono::steady_clock::now();
    Recorded->run();
    std::chrono::duration<double> Elapsed =
        std::chrono::steady_clock::now() - Start;
    return Elapsed.count() / Repeats;
  };
}

} // namespace structurize::test
