// MLIR 22 gives an scf.for that runs no iteration undefined results in SPIR-V. So the loop is
// guarded even in a plain function, if a kernel may call that.

// RUN: spirv-structurize-opt %s --structurize-cf | FileCheck %s

// CHECK-LABEL: @sum(
// CHECK: scf.if
// CHECK-NEXT: scf.for
// CHECK: else
// CHECK-NEXT: scf.yield %arg1
func.func @sum(%n: i32, %first: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  cf.br ^head(%zero, %first : i32, i32)
^head(%i: i32, %sum: i32):
  %more = arith.cmpi slt, %i, %n : i32
  cf.cond_br %more, ^body, ^done
^body:
  %next = arith.addi %i, %one : i32
  %added = arith.addi %sum, %i : i32
  cf.br ^head(%next, %added : i32, i32)
^done:
  return %sum : i32
}

func.func @host(%n: i32, %k: index) {
  gpu.launch blocks(%a, %b, %c) in (%d = %k, %e = %k, %f = %k)
             threads(%g, %h, %i) in (%j = %k, %l = %k, %m = %k) {
    %sum = func.call @sum(%n, %n) : (i32, i32) -> i32
    gpu.terminator
  }
  return
}
