// A kernel in the gpu dialect, for upstream's passes to lower.

module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>
} {
  gpu.module @kernels {
    gpu.func @scale(%data: memref<64xf32, #spirv.storage_class<StorageBuffer>>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %lane = gpu.thread_id x
      %zero = arith.constant 0.0 : f32
      %value = memref.load %data[%lane] : memref<64xf32, #spirv.storage_class<StorageBuffer>>
      %negative = arith.cmpf olt, %value, %zero : f32
      cf.cond_br %negative, ^end, ^double
    ^double:
      %twice = arith.addf %value, %value : f32
      memref.store %twice, %data[%lane] : memref<64xf32, #spirv.storage_class<StorageBuffer>>
      cf.br ^end
    ^end:
      gpu.return
    }
  }
}
