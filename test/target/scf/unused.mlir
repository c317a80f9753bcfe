// A path that never reads a value passes one that needs no conversion of the ub dialect.

// RUN: spirv-structurize-opt %s --structurize-cf --allow-unregistered-dialect | FileCheck %s

!view = memref<?x4xf32, strided<[?, 1], offset: ?>>

// CHECK-DAG: arith.constant 0 : index
// CHECK-DAG: arith.constant dense<0.000000e+00> : vector<2xf16>
// CHECK-DAG: complex.constant [0.000000e+00 : f32, 0.000000e+00 : f32]
// CHECK-DAG: memref.reinterpret_cast {{.*}} memref<0xf32> to memref<?x4xf32, strided
// CHECK-DAG: memref.cast {{.*}} memref<0xi8> to memref<*xi8>
// CHECK-DAG: tensor.empty(%{{.*}}) : tensor<?x2xf32>
// CHECK-DAG: tensor.cast {{.*}} tensor<0xf32> to tensor<*xf32>
// CHECK-DAG: ub.poison : !test.opaque
func.func @f(%a: i1, %b: i1) {
  cf.cond_br %a, ^loop, ^done
^loop:
  cf.cond_br %b, ^make, ^done
^make:
  %v:8 = "test.make"() : () -> (index, vector<2xf16>, complex<f32>, !view, memref<*xi8>, tensor<?x2xf32>,
                                tensor<*xf32>, !test.opaque)
  cf.cond_br %a, ^use, ^loop
^use:
  "test.use"(%v#0, %v#1, %v#2, %v#3, %v#4, %v#5, %v#6, %v#7)
    : (index, vector<2xf16>, complex<f32>, !view, memref<*xi8>, tensor<?x2xf32>, tensor<*xf32>,
       !test.opaque) -> ()
  cf.br ^done
^done:
  return
}
