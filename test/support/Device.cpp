// The Vulkan calls that run one compute shader.

#include "support/Device.h"

#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#include <vulkan/vulkan.hpp>

#include <chrono>
#include <memory>

namespace structurize::test {
namespace {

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
    Buffer =
        Own->createBufferUnique({{},
                                 BufferWords * sizeof(uint32_t),
                                 vk::BufferUsageFlagBits::eStorageBuffer |
                                     vk::BufferUsageFlagBits::eTransferDst});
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

const Device &sharedDevice() {
  // Never destroyed, because the driver's own statics may go first.
  static const Device &Shared = *new Device;
  return Shared;
}

/// Makes all earlier writes visible to the stage that comes next.
void awaitWrites(vk::CommandBuffer Work, vk::PipelineStageFlags Next) {
  Work.pipelineBarrier(vk::PipelineStageFlagBits::eAllCommands, Next, {},
                       vk::MemoryBarrier(vk::AccessFlagBits::eMemoryWrite,
                                         vk::AccessFlagBits::eMemoryRead |
                                             vk::AccessFlagBits::eMemoryWrite),
                       {}, {});
}

/// A shader's pipeline, and the commands that run it.
struct Recording {
  Recording(const std::vector<uint32_t> &Shader, unsigned Repeats) {
    const Device &Shared = sharedDevice();
    vk::Device Own = *Shared.Own;
    vk::UniqueShaderModule Code = Own.createShaderModuleUnique({{}, Shader});
    vk::ComputePipelineCreateInfo Stage(
        {}, {{}, vk::ShaderStageFlagBits::eCompute, *Code, "main"},
        *Shared.Layout);
    Pipeline = Own.createComputePipelineUnique({}, Stage).value;

    Work = std::move(
        Own.allocateCommandBuffersUnique(
               {*Shared.Commands, vk::CommandBufferLevel::ePrimary, 1})
            .at(0));
    Work->begin(vk::CommandBufferBeginInfo());
    Work->bindPipeline(vk::PipelineBindPoint::eCompute, *Pipeline);
    Work->bindDescriptorSets(vk::PipelineBindPoint::eCompute, *Shared.Layout, 0,
                             Shared.Set, {});
    for (; Repeats != 0; --Repeats) {
      Work->fillBuffer(*Shared.Buffer, 0, VK_WHOLE_SIZE, 0);
      awaitWrites(*Work, vk::PipelineStageFlagBits::eComputeShader);
      Work->dispatch(Workgroups, 1, 1);
      awaitWrites(*Work, vk::PipelineStageFlagBits::eTransfer |
                             vk::PipelineStageFlagBits::eHost);
    }
    Work->end();
  }

  void run() const {
    vk::Device Own = *sharedDevice().Own;
    Own.getQueue(0, 0).submit(vk::SubmitInfo({}, {}, *Work));
    Own.waitIdle();
  }

  vk::UniquePipeline Pipeline;
  vk::UniqueCommandBuffer Work;
};

} // namespace

std::vector<uint32_t> execute(const std::vector<uint32_t> &Shader) {
  Recording(Shader, 1).run();
  const uint32_t *Words = sharedDevice().Mapped;
  return {Words, Words + BufferWords};
}

std::function<double()> prepare(const std::vector<uint32_t> &Shader,
                                unsigned Repeats) {
  return [Recorded = std::make_shared<Recording>(Shader, Repeats), Repeats] {
    auto Start = std::chrono::steady_clock::now();
    Recorded->run();
    std::chrono::duration<double> Spent =
        std::chrono::steady_clock::now() - Start;
    return Spent.count() / Repeats;
  };
}

} // namespace structurize::test
