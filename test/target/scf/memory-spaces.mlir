// The tensors and buffers that lifting adds are in the memory space of those that they stand for.

// RUN: spirv-structurize-opt %s --structurize-cf | mlir-opt --one-shot-bufferize | \
// RUN:   FileCheck %s --implicit-check-not='memref<4xf32>'

// CHECK: scf.while {{.*}} (memref<4xf32, 1>
func.func @f(%x: f32, %i: index, %a: i1, %b: i1) -> f32 {
  cf.cond_br %a, ^first, ^second
^first:
  %t = bufferization.alloc_tensor() {memory_space = 1} : tensor<4xf32>
  cf.cond_br %b, ^body(%t : tensor<4xf32>), ^done(%x : f32)
^second:
  %u = scf.execute_region -> tensor<4xf32> {
    %inner = bufferization.alloc_tensor() {memory_space = 1} : tensor<4xf32>
    scf.yield %inner : tensor<4xf32>
  }
  cf.br ^body(%u : tensor<4xf32>)
^body(%old: tensor<4xf32>):
  %empty = bufferization.alloc_tensor() {memory_space = 1} : tensor<4xf32>
  %new = tensor.insert %x into %empty[%i] : tensor<4xf32>
  %e = tensor.extract %old[%i] : tensor<4xf32>
  cf.cond_br %b, ^body(%new : tensor<4xf32>), ^done(%e : f32)
^done(%r: f32):
  return %r : f32
}
