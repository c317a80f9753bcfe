// Each run fails, and leaves even the function that could be lifted as it was.

// RUN: split-file %s %t
// DEFINE: %{name} = foreign
// DEFINE: %{options} = max-depth=64
// DEFINE: %{check} = cat %t/liftable.mlir %t/%{name}.mlir > %t/in.mlir && \
// DEFINE:   not spirv-structurize-opt %t/in.mlir --structurize-cf=%{options} \
// DEFINE:     --allow-unregistered-dialect --mlir-print-ir-after-failure 2> %t/said && \
// DEFINE:   FileCheck %t/%{name}.mlir < %t/said && \
// DEFINE:   spirv-structurize-opt %t/in.mlir --allow-unregistered-dialect | grep . > %t/before && \
// DEFINE:   sed -n '/^module/,/^}/p' %t/said | diff %t/before -
// RUN: %{check}
// REDEFINE: %{name} = signed
// RUN: %{check}
// REDEFINE: %{name} = region
// RUN: %{check}
// REDEFINE: %{name} = affine
// RUN: %{check}
// REDEFINE: %{name} = range
// REDEFINE: %{options} = max-depth=3
// RUN: %{check}
// REDEFINE: %{options} = max-depth=1024
// RUN: %{check}

// RUN: spirv-structurize-opt %t/own.mlir --structurize-cf 2>&1 | FileCheck %t/own.mlir

//--- liftable.mlir
func.func @liftable(%x: i32, %y: i32) {
  %less = arith.cmpi slt, %x, %y : i32
  scf.execute_region {
    cf.cond_br %less, ^b, ^a
  ^a:
    "test.a"() : () -> ()
    scf.yield
  ^b:
    scf.yield
  }
  return
}

//--- foreign.mlir
// CHECK: error: 'spirv.BranchConditional' op is neither a branch of the cf or llvm dialect nor a plain jump
func.func @f(%c: i1) {
  cf.cond_br %c, ^a, ^a
^dead:
  return
^a:
  spirv.BranchConditional %c, ^a, ^b
^b:
  return
}

//--- signed.mlir
// CHECK: error: 'cf.switch' op tests an integer with a sign
func.func @f(%x: si32) {
  cf.switch %x : si32, [default: ^a, 1: ^b]
^a:
  return
^b:
  return
}

//--- region.mlir
// CHECK: error: 'test.end' op ends a block and has a region
func.func @f() {
  cf.br ^a
^a:
  "test.end"() ({}) : () -> ()
}

//--- affine.mlir
// A symbol has to be defined at the top level of its function.
// CHECK: error: 'affine.load' op
// CHECK: error: this would not be valid once lifted to scf
func.func @f(%c: i1, %m: memref<?xf32>) {
  cf.cond_br %c, ^a, ^b
^a:
  %i = "test.index"() : () -> index
  %v = affine.load %m[symbol(%i)] : memref<?xf32>
  cf.br ^b
^b:
  return
}

//--- range.mlir
// CHECK: error: {{.*}}max-depth is from 4 to 1023

//--- own.mlir
// CHECK: warning: this 'spirv.BranchConditional' keeps its 'spirv.func' from being lifted
// CHECK: module {
// CHECK: spirv.BranchConditional
spirv.func @f(%c: i1) "None" {
  spirv.BranchConditional %c, ^a, ^b
^a:
  spirv.Return
^b:
  spirv.Return
}
