// RUN: spirv-structurize-opt %s --reg2mem=verify=true | FileCheck %s

// The phis of a counter are one variable, and a value that is only passed on is
// neither loaded nor stored.
// CHECK-LABEL: @web(
// CHECK: %[[V:.+]] = spirv.Variable
// CHECK-NOT: spirv.Variable
// CHECK: spirv.Store "Function" %[[V]], %arg2
// CHECK: spirv.mlir.loop {
// CHECK: %[[OLD:.+]] = spirv.Load "Function" %[[V]]
// CHECK-NEXT: %[[SUM:.+]] = spirv.IAdd %[[OLD]], %[[OLD]]
// CHECK-NEXT: spirv.Store "Function" %[[V]], %[[SUM]]
// CHECK-NOT: spirv.Store
// CHECK: %[[LAST:.+]] = spirv.Load "Function" %[[V]]
// CHECK-NEXT: spirv.ReturnValue %[[LAST]]
spirv.func @web(%more: i1, %skip: i1, %x: i32) -> i32 "None" {
  spirv.Branch ^head(%x : i32)
^head(%i: i32):
  spirv.BranchConditional %skip, ^latch(%i : i32), ^step
^step:
  %sum = spirv.IAdd %i, %i : i32
  spirv.Branch ^latch(%sum : i32)
^latch(%j: i32):
  spirv.BranchConditional %more, ^head(%j : i32), ^exit
^exit:
  spirv.ReturnValue %j : i32
}

// Two phis that swap are both loaded before either is stored.
// CHECK-LABEL: @swap(
// CHECK: spirv.mlir.loop {
// CHECK-COUNT-2: spirv.Load
// CHECK-COUNT-2: spirv.Store
// CHECK: spirv.ReturnValue
spirv.func @swap(%more: i1, %x: i32, %y: i32) -> i32 "None" {
  spirv.Branch ^head(%x, %y : i32, i32)
^head(%a: i32, %b: i32):
  spirv.BranchConditional %more, ^body, ^exit
^body:
  spirv.Branch ^head(%b, %a : i32, i32)
^exit:
  spirv.ReturnValue %a : i32
}
