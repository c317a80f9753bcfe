// naga-run IN OUT: runs a compute shader as support/Device.h does, but through
// wgpu, whose naga parses the shader and emits it again. OUT gets the buffer.
// This is a separate program so that a miscompiled, endless loop can be killed.

#include "support/Compilers.h"
#include "support/Device.h"

#include "llvm/Support/raw_ostream.h"

#include <wgpu.h>

namespace structurize::test {

[[noreturn]] static void giveUp(WGPUStringView Reason) {
  llvm::errs() << StringRef(Reason.data, Reason.length) << "\n";
  std::_Exit(1);
}

static WGPUDevice openDevice() {
  WGPUInstance Instance = wgpuCreateInstance(nullptr);
  WGPUInstanceEnumerateAdapterOptions Vulkan{.backends =
                                                 WGPUInstanceBackend_Vulkan};
  std::vector<WGPUAdapter> Adapters(
      wgpuInstanceEnumerateAdapters(Instance, &Vulkan, nullptr));
  wgpuInstanceEnumerateAdapters(Instance, &Vulkan, Adapters.data());

  auto Subgroups = static_cast<WGPUFeatureName>(WGPUNativeFeature_Subgroup);
  WGPUDeviceDescriptor Descriptor{
      .requiredFeatureCount = 1,
      .requiredFeatures = &Subgroups,
      .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous}};
  Descriptor.uncapturedErrorCallbackInfo.callback =
      [](const WGPUDevice *, WGPUErrorType, WGPUStringView Message, void *,
         void *) { giveUp(Message); };
  WGPUDevice Device = nullptr;
  // wgpu calls back before it returns.
  wgpuAdapterRequestDevice(Adapters.at(0), &Descriptor,
                           {.mode = WGPUCallbackMode_AllowSpontaneous,
                            .callback =
                                [](WGPURequestDeviceStatus, WGPUDevice Opened,
                                   WGPUStringView Message, void *Into, void *) {
                                  if (!Opened)
                                    giveUp(Message);
                                  *static_cast<WGPUDevice *>(Into) = Opened;
                                },
                            .userdata1 = static_cast<void *>(&Device)});
  return Device;
}

static WGPUComputePipeline compile(WGPUDevice Device, const Words &Shader) {
  WGPUShaderSourceSPIRV Source{{.sType = WGPUSType_ShaderSourceSPIRV},
                               static_cast<uint32_t>(Shader.size()),
                               Shader.data()};
  WGPUShaderModuleDescriptor Module{.nextInChain = &Source.chain};
  WGPUComputePipelineDescriptor Pipeline{
      .compute = {.module = wgpuDeviceCreateShaderModule(Device, &Module),
                  .entryPoint = {"main", WGPU_STRLEN}}};
  return wgpuDeviceCreateComputePipeline(Device, &Pipeline);
}

static StringRef runThroughNaga(const Words &Shader) {
  constexpr size_t Bytes = BufferWords * sizeof(uint32_t);
  WGPUDevice Device = openDevice();
  WGPUComputePipeline Pipeline = compile(Device, Shader);
  auto CreateBuffer = [&](WGPUBufferUsage Usage) {
    WGPUBufferDescriptor Descriptor{.usage = Usage, .size = Bytes};
    return wgpuDeviceCreateBuffer(Device, &Descriptor);
  };
  WGPUBuffer Storage =
      CreateBuffer(WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc);
  WGPUBuffer Readable =
      CreateBuffer(WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  WGPUBindGroupEntry Binding{.buffer = Storage, .size = Bytes};
  WGPUBindGroupDescriptor Set{
      .layout = wgpuComputePipelineGetBindGroupLayout(Pipeline, 0),
      .entryCount = 1,
      .entries = &Binding};

  WGPUCommandEncoder Encoder = wgpuDeviceCreateCommandEncoder(Device, nullptr);
  WGPUComputePassEncoder Pass =
      wgpuCommandEncoderBeginComputePass(Encoder, nullptr);
  wgpuComputePassEncoderSetPipeline(Pass, Pipeline);
  wgpuComputePassEncoderSetBindGroup(
      Pass, 0, wgpuDeviceCreateBindGroup(Device, &Set), 0, nullptr);
  wgpuComputePassEncoderDispatchWorkgroups(Pass, Workgroups, 1, 1);
  wgpuComputePassEncoderEnd(Pass);
  wgpuComputePassEncoderRelease(Pass);
  wgpuCommandEncoderCopyBufferToBuffer(Encoder, Storage, 0, Readable, 0, Bytes);
  WGPUCommandBuffer Commands = wgpuCommandEncoderFinish(Encoder, nullptr);
  wgpuQueueSubmit(wgpuDeviceGetQueue(Device), 1, &Commands);

  wgpuBufferMapAsync(Readable, WGPUMapMode_Read, 0, Bytes,
                     {.mode = WGPUCallbackMode_AllowSpontaneous,
                      .callback = [](WGPUMapAsyncStatus Status,
                                     WGPUStringView Message, void *, void *) {
                        if (Status != WGPUMapAsyncStatus_Success)
                          giveUp(Message);
                      }});
  wgpuDevicePoll(Device, /*wait=*/1, nullptr);
  return {static_cast<const char *>(
              wgpuBufferGetConstMappedRange(Readable, 0, Bytes)),
          Bytes};
}

} // namespace structurize::test

int main(int Count, char **Arguments) {
  using namespace structurize::test;
  if (Count != 3)
    return 1;
  writeText(Arguments[2], runThroughNaga(toWords(readText(Arguments[1]))));
  return 0;
}
