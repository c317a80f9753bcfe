// RUN: spirv-structurize-opt %s --structurize=verify=true --thread-jumps=verify=true | FileCheck %s
// RUN: spirv-structurize-opt %s --structurize-thread-jumps="portable=true max-depth=8" | FileCheck %s

// CHECK-LABEL: @flag(
// CHECK: spirv.BranchConditional %arg0
// CHECK-NOT: spirv.BranchConditional
spirv.func @flag(%c: i1, %n: i32) -> i32 "None" {
  %yes = spirv.Constant true
  %no = spirv.Constant false
  %cell = spirv.Variable : !spirv.ptr<i32, Function>
  spirv.BranchConditional %c, ^sets, ^join(%no : i1)
^sets:
  spirv.Store "Function" %cell, %n : i32
  spirv.Branch ^join(%yes : i1)
^join(%flag: i1):
  spirv.BranchConditional %flag, ^set, ^unset
^set:
  %stored = spirv.Load "Function" %cell : i32
  spirv.ReturnValue %stored : i32
^unset:
  spirv.ReturnValue %n : i32
}

// The guest's loop takes the hint of the dispatch loop.
// CHECK-LABEL: @hint(
// CHECK: spirv.mlir.loop control(DontUnroll)
// CHECK: spirv.BranchConditional
// CHECK-NOT: spirv.BranchConditional
spirv.func @hint(%n: i32) -> i32 "None" {
  %yes = spirv.Constant true
  %no = spirv.Constant false
  %one = spirv.Constant 1 : i32
  %cell = spirv.Variable : !spirv.ptr<i32, Function>
  spirv.mlir.loop control(DontUnroll) {
    spirv.Branch ^header(%yes : i1)
  ^header(%runs: i1):
    spirv.BranchConditional %runs, ^body, ^merge
  ^body:
    %old = spirv.Load "Function" %cell : i32
    %new = spirv.IAdd %old, %one : i32
    spirv.Store "Function" %cell, %new : i32
    %again = spirv.SLessThan %new, %n : i32
    %next = spirv.Select %again, %yes, %no : i1, i1
    spirv.Branch ^latch
  ^latch:
    spirv.Branch ^header(%next : i1)
  ^merge:
    spirv.mlir.merge
  }
  spirv.ReturnValue %n : i32
}
