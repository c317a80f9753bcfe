// RUN: spirv-structurize-opt %s --structurize=verify=true --normalize-loops=verify=true | FileCheck %s

// CHECK-LABEL: @equal_starts(
// CHECK: ^bb1(%[[I:[0-9]+]]: i32{{[^,%]*}}):
// CHECK: spirv.Store "Private" %arg1, %[[I]] :
// CHECK-NEXT: spirv.IAdd %[[I]],
// CHECK-NOT: spirv.IAdd
spirv.func @equal_starts(%n: i32, %p: !spirv.ptr<i32, Private>) "None" {
  %c0 = spirv.Constant 0 : i32
  %c1 = spirv.Constant 1 : i32
  %c4 = spirv.Constant 4 : i32
  spirv.Branch ^head(%c0, %c0 : i32, i32)
^head(%i: i32, %j: i32):
  %stay = spirv.SLessThan %i, %n : i32
  spirv.BranchConditional %stay, ^body, ^exit
^body:
  spirv.Store "Private" %p, %j : i32
  %i1 = spirv.IAdd %i, %c1 : i32
  %j1 = spirv.IAdd %j, %c1 : i32
  spirv.Branch ^head(%i1, %j1 : i32, i32)
^exit:
  spirv.Return
}

// CHECK-LABEL: @offset_starts(
// CHECK: ^bb1(%[[I:[0-9]+]]: i32{{[^,%]*}}):
// CHECK-NEXT: %[[J:.+]] = spirv.IAdd %[[I]], %cst4_i32
// CHECK: spirv.Store "Private" %arg1, %[[J]] :
// CHECK-NEXT: spirv.IAdd %[[I]], %cst1_i32
// CHECK-NOT: spirv.IAdd
spirv.func @offset_starts(%n: i32, %p: !spirv.ptr<i32, Private>) "None" {
  %c0 = spirv.Constant 0 : i32
  %c1 = spirv.Constant 1 : i32
  %c4 = spirv.Constant 4 : i32
  spirv.Branch ^head(%c0, %c4 : i32, i32)
^head(%i: i32, %j: i32):
  %stay = spirv.SLessThan %i, %n : i32
  spirv.BranchConditional %stay, ^body, ^exit
^body:
  spirv.Store "Private" %p, %j : i32
  %i1 = spirv.IAdd %i, %c1 : i32
  %j1 = spirv.IAdd %j, %c1 : i32
  spirv.Branch ^head(%i1, %j1 : i32, i32)
^exit:
  spirv.Return
}

// CHECK-LABEL: @other_step(
// CHECK: ^bb1(%{{.+}}, %[[J:[0-9]+]]: i32
// CHECK: spirv.Store "Private" %arg1, %[[J]] :
// CHECK: spirv.IAdd %[[J]], %cst4_i32
spirv.func @other_step(%n: i32, %p: !spirv.ptr<i32, Private>) "None" {
  %c0 = spirv.Constant 0 : i32
  %c1 = spirv.Constant 1 : i32
  %c4 = spirv.Constant 4 : i32
  spirv.Branch ^head(%c0, %c0 : i32, i32)
^head(%i: i32, %j: i32):
  %stay = spirv.SLessThan %i, %n : i32
  spirv.BranchConditional %stay, ^body, ^exit
^body:
  spirv.Store "Private" %p, %j : i32
  %i1 = spirv.IAdd %i, %c1 : i32
  %j1 = spirv.IAdd %j, %c4 : i32
  spirv.Branch ^head(%i1, %j1 : i32, i32)
^exit:
  spirv.Return
}
