// A dialect that MLIR cannot bufferize may use tensors as plain values. Its loops get no buffers.

// RUN: spirv-structurize-opt %s --structurize-cf --allow-unregistered-dialect | \
// RUN:   FileCheck %s --implicit-check-not=bufferization. --implicit-check-not=memref

// CHECK: scf.while {{.*}} : (tensor<8xf32>) -> tensor<8xf32>
func.func @f(%t: tensor<8xf32>, %again: i1) -> tensor<8xf32> {
  cf.br ^body(%t : tensor<8xf32>)
^body(%u: tensor<8xf32>):
  %v = "test.step"(%u) : (tensor<8xf32>) -> tensor<8xf32>
  cf.cond_br %again, ^body(%v : tensor<8xf32>), ^done
^done:
  return %v : tensor<8xf32>
}
