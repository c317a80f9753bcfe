// Tensors that linalg and slices update bufferize in place.

// RUN: spirv-structurize-opt %s --structurize-cf > %t
// RUN: FileCheck %s --implicit-check-not=ub.poison --implicit-check-not=bufferization. < %t
// RUN: mlir-opt %t --one-shot-bufferize=bufferize-function-boundaries --cse --canonicalize | \
// RUN:   FileCheck %s --check-prefix=BUFFERS --implicit-check-not=memref.alloc \
// RUN:     --implicit-check-not=memref.copy

// The tensor comes first in both regions, and the flag, which only one has, last.
// CHECK-LABEL: @accumulate(
// CHECK: scf.while {{.*}} : (tensor<8xf32>, index, i1) -> (tensor<8xf32>, index)
// BUFFERS-LABEL: @accumulate(
func.func @accumulate(%t: tensor<8xf32>, %x: tensor<8xf32>, %n: index, %stop: i1) -> tensor<8xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  cf.br ^head(%zero, %t : index, tensor<8xf32>)
^head(%i: index, %u: tensor<8xf32>):
  %more = arith.cmpi slt, %i, %n : index
  cf.cond_br %more, ^body, ^done(%u : tensor<8xf32>)
^body:
  %v = linalg.add ins(%u, %x : tensor<8xf32>, tensor<8xf32>) outs(%u : tensor<8xf32>) -> tensor<8xf32>
  %next = arith.addi %i, %one : index
  cf.cond_br %stop, ^done(%v : tensor<8xf32>), ^head(%next, %v : index, tensor<8xf32>)
^done(%r: tensor<8xf32>):
  return %r : tensor<8xf32>
}

// CHECK-LABEL: @tiles(
// CHECK: scf.for
// BUFFERS-LABEL: @tiles(
func.func @tiles(%t: tensor<?xf32>, %n: index, %f: f32) -> tensor<?xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  cf.br ^body(%zero, %t : index, tensor<?xf32>)
^body(%i: index, %u: tensor<?xf32>):
  %tile = tensor.extract_slice %u[%i] [1] [1] : tensor<?xf32> to tensor<1xf32>
  %filled = linalg.fill ins(%f : f32) outs(%tile : tensor<1xf32>) -> tensor<1xf32>
  %v = tensor.insert_slice %filled into %u[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
  %next = arith.addi %i, %one overflow<nsw> : index
  %more = arith.cmpi slt, %next, %n : index
  cf.cond_br %more, ^body(%next, %v : index, tensor<?xf32>), ^done
^done:
  return %v : tensor<?xf32>
}

func.func @set(%t: tensor<8xf32>, %i: index, %f: f32) -> tensor<8xf32> {
  %v = tensor.insert %f into %t[%i] : tensor<8xf32>
  return %v : tensor<8xf32>
}

// CHECK-LABEL: @through_regions_and_calls(
// BUFFERS-LABEL: @through_regions_and_calls(
func.func @through_regions_and_calls(%t: tensor<8xf32>, %i: index, %f: f32, %c: i1) -> tensor<8xf32> {
  cf.br ^body(%t : tensor<8xf32>)
^body(%u: tensor<8xf32>):
  %v = scf.if %c -> tensor<8xf32> {
    %w = func.call @set(%u, %i, %f) : (tensor<8xf32>, index, f32) -> tensor<8xf32>
    scf.yield %w : tensor<8xf32>
  } else {
    scf.yield %u : tensor<8xf32>
  }
  %e = tensor.extract %v[%i] : tensor<8xf32>
  %again = arith.cmpf olt, %e, %f : f32
  cf.cond_br %again, ^body(%v : tensor<8xf32>), ^done
^done:
  return %v : tensor<8xf32>
}

// Bufferization would not see that the result of an scf.index_switch may be %a or %b.
// CHECK-LABEL: @switch(
// CHECK-NOT: scf.index_switch
func.func @switch(%a: tensor<8xf32>, %b: tensor<8xf32>, %c: tensor<8xf32>, %x: i32) -> tensor<8xf32> {
  cf.switch %x : i32, [default: ^done(%a : tensor<8xf32>), 1: ^done(%b : tensor<8xf32>),
                       2: ^done(%c : tensor<8xf32>)]
^done(%r: tensor<8xf32>):
  return %r : tensor<8xf32>
}
