// RUN: spirv-structurize-opt %s --structurize=verify=true --whilify=verify=true | FileCheck %s

// CHECK-LABEL: @rotated(
// CHECK-NOT: spirv.BranchConditional
// CHECK: spirv.mlir.loop
// CHECK: ^bb1(%[[I:[0-9]+]]: i32{{.*}}%[[SUM:[0-9]+]]: i32
// CHECK-NEXT: %[[TEST:.+]] = spirv.SLessThan %[[I]], %arg0
// CHECK-NEXT: spirv.BranchConditional %[[TEST]]
// CHECK-NOT: spirv.BranchConditional
// CHECK: spirv.mlir.merge %[[SUM]] :
// CHECK: spirv.ReturnValue
spirv.func @rotated(%n: i32, %m: i32) -> i32 "None" {
  %c0 = spirv.Constant 0 : i32
  %step = spirv.Constant 1 : i32
  %guard = spirv.SLessThan %c0, %n : i32
  spirv.BranchConditional %guard, ^loop(%c0, %c0 : i32, i32), ^exit(%c0 : i32)
^loop(%i: i32, %sum: i32):
  %more = spirv.BitwiseXor %sum, %i : i32
  %next = spirv.IAdd %i, %step : i32
  %again = spirv.SLessThan %next, %n : i32
  spirv.BranchConditional %again, ^loop(%next, %more : i32, i32), ^exit(%more : i32)
^exit(%result: i32):
  spirv.ReturnValue %result : i32
}

// CHECK-LABEL: @swapped_guard(
// CHECK-NOT: spirv.BranchConditional
// CHECK: spirv.mlir.loop
// CHECK: ^bb1(%[[I:[0-9]+]]: i32{{.*}}%[[SUM:[0-9]+]]: i32
// CHECK-NEXT: %[[TEST:.+]] = spirv.SLessThan %[[I]], %arg0
// CHECK-NEXT: spirv.BranchConditional %[[TEST]]
// CHECK-NOT: spirv.BranchConditional
// CHECK: spirv.mlir.merge %[[SUM]] :
// CHECK: spirv.ReturnValue
spirv.func @swapped_guard(%n: i32, %m: i32) -> i32 "None" {
  %c0 = spirv.Constant 0 : i32
  %step = spirv.Constant 1 : i32
  %guard = spirv.SGreaterThan %n, %c0 : i32
  spirv.BranchConditional %guard, ^loop(%c0, %c0 : i32, i32), ^exit(%c0 : i32)
^loop(%i: i32, %sum: i32):
  %more = spirv.BitwiseXor %sum, %i : i32
  %next = spirv.IAdd %i, %step : i32
  %again = spirv.SLessThan %next, %n : i32
  spirv.BranchConditional %again, ^loop(%next, %more : i32, i32), ^exit(%more : i32)
^exit(%result: i32):
  spirv.ReturnValue %result : i32
}

// CHECK-LABEL: @negated_guard(
// CHECK-NOT: spirv.BranchConditional
// CHECK: spirv.mlir.loop
// CHECK: ^bb1(%[[I:[0-9]+]]: i32{{.*}}%[[SUM:[0-9]+]]: i32
// CHECK-NEXT: %[[TEST:.+]] = spirv.SLessThan %[[I]], %arg0
// CHECK-NEXT: spirv.BranchConditional %[[TEST]]
// CHECK-NOT: spirv.BranchConditional
// CHECK: spirv.mlir.merge %[[SUM]] :
// CHECK: spirv.ReturnValue
spirv.func @negated_guard(%n: i32, %m: i32) -> i32 "None" {
  %c0 = spirv.Constant 0 : i32
  %step = spirv.Constant 1 : i32
  %guard = spirv.SGreaterThanEqual %c0, %n : i32
  spirv.BranchConditional %guard, ^exit(%c0 : i32), ^loop(%c0, %c0 : i32, i32)
^loop(%i: i32, %sum: i32):
  %more = spirv.BitwiseXor %sum, %i : i32
  %next = spirv.IAdd %i, %step : i32
  %again = spirv.SLessThan %next, %n : i32
  spirv.BranchConditional %again, ^loop(%next, %more : i32, i32), ^exit(%more : i32)
^exit(%result: i32):
  spirv.ReturnValue %result : i32
}

// With != in the header, a negative bound would enter the loop.
// CHECK-LABEL: @not_equal_latch(
// CHECK-NOT: spirv.BranchConditional
// CHECK: spirv.mlir.loop
// CHECK: ^bb1(%[[I:[0-9]+]]: i32{{.*}}%[[SUM:[0-9]+]]: i32
// CHECK-NEXT: %[[TEST:.+]] = spirv.SLessThan %[[I]], %arg0
// CHECK-NEXT: spirv.BranchConditional %[[TEST]]
// CHECK-NOT: spirv.BranchConditional
// CHECK: spirv.mlir.merge %[[SUM]] :
// CHECK: spirv.ReturnValue
spirv.func @not_equal_latch(%n: i32, %m: i32) -> i32 "None" {
  %c0 = spirv.Constant 0 : i32
  %step = spirv.Constant 1 : i32
  %guard = spirv.SLessThan %c0, %n : i32
  spirv.BranchConditional %guard, ^loop(%c0, %c0 : i32, i32), ^exit(%c0 : i32)
^loop(%i: i32, %sum: i32):
  %more = spirv.BitwiseXor %sum, %i : i32
  %next = spirv.IAdd %i, %step : i32
  %again = spirv.INotEqual %next, %n : i32
  spirv.BranchConditional %again, ^loop(%next, %more : i32, i32), ^exit(%more : i32)
^exit(%result: i32):
  spirv.ReturnValue %result : i32
}

// CHECK-LABEL: @not_equal_guard(
// CHECK-NOT: spirv.BranchConditional
// CHECK: spirv.mlir.loop
// CHECK: ^bb1(%[[I:[0-9]+]]: i32{{.*}}%[[SUM:[0-9]+]]: i32
// CHECK-NEXT: %[[TEST:.+]] = spirv.ULessThan %[[I]], %arg0
// CHECK-NEXT: spirv.BranchConditional %[[TEST]]
// CHECK-NOT: spirv.BranchConditional
// CHECK: spirv.mlir.merge %[[SUM]] :
// CHECK: spirv.ReturnValue
spirv.func @not_equal_guard(%n: i32, %m: i32) -> i32 "None" {
  %c0 = spirv.Constant 0 : i32
  %step = spirv.Constant 1 : i32
  %guard = spirv.INotEqual %c0, %n : i32
  spirv.BranchConditional %guard, ^loop(%c0, %c0 : i32, i32), ^exit(%c0 : i32)
^loop(%i: i32, %sum: i32):
  %more = spirv.BitwiseXor %sum, %i : i32
  %next = spirv.IAdd %i, %step : i32
  %again = spirv.ULessThan %next, %n : i32
  spirv.BranchConditional %again, ^loop(%next, %more : i32, i32), ^exit(%more : i32)
^exit(%result: i32):
  spirv.ReturnValue %result : i32
}

// Nothing shows that the first test of these two would pass.

// CHECK-LABEL: @other_bound(
// CHECK: spirv.SLessThan
// CHECK: spirv.BranchConditional
// CHECK: spirv.mlir.loop
// CHECK: spirv.BitwiseXor
// CHECK: %[[AGAIN:.+]] = spirv.SLessThan
// CHECK: spirv.BranchConditional %[[AGAIN]]
spirv.func @other_bound(%n: i32, %m: i32) -> i32 "None" {
  %c0 = spirv.Constant 0 : i32
  %step = spirv.Constant 1 : i32
  %guard = spirv.SLessThan %c0, %m : i32
  spirv.BranchConditional %guard, ^loop(%c0, %c0 : i32, i32), ^exit(%c0 : i32)
^loop(%i: i32, %sum: i32):
  %more = spirv.BitwiseXor %sum, %i : i32
  %next = spirv.IAdd %i, %step : i32
  %again = spirv.SLessThan %next, %n : i32
  spirv.BranchConditional %again, ^loop(%next, %more : i32, i32), ^exit(%more : i32)
^exit(%result: i32):
  spirv.ReturnValue %result : i32
}

// CHECK-LABEL: @other_signedness(
// CHECK: spirv.ULessThan
// CHECK: spirv.BranchConditional
// CHECK: spirv.mlir.loop
// CHECK: spirv.BitwiseXor
// CHECK: %[[AGAIN:.+]] = spirv.SLessThan
// CHECK: spirv.BranchConditional %[[AGAIN]]
spirv.func @other_signedness(%n: i32, %m: i32) -> i32 "None" {
  %c0 = spirv.Constant 0 : i32
  %step = spirv.Constant 1 : i32
  %guard = spirv.ULessThan %c0, %n : i32
  spirv.BranchConditional %guard, ^loop(%c0, %c0 : i32, i32), ^exit(%c0 : i32)
^loop(%i: i32, %sum: i32):
  %more = spirv.BitwiseXor %sum, %i : i32
  %next = spirv.IAdd %i, %step : i32
  %again = spirv.SLessThan %next, %n : i32
  spirv.BranchConditional %again, ^loop(%next, %more : i32, i32), ^exit(%more : i32)
^exit(%result: i32):
  spirv.ReturnValue %result : i32
}

// In these two it would, but also for some lanes that the guard turns away.

// CHECK-LABEL: @steps_over_bound(
// CHECK: spirv.SLessThan
// CHECK: spirv.BranchConditional
// CHECK: spirv.mlir.loop
// CHECK: ^bb1(%[[I:[0-9]+]]: i32
// CHECK-NEXT: %[[TEST:.+]] = spirv.INotEqual %[[I]], %arg0
// CHECK-NEXT: spirv.BranchConditional %[[TEST]]
spirv.func @steps_over_bound(%n: i32, %m: i32) -> i32 "None" {
  %c0 = spirv.Constant 0 : i32
  %step = spirv.Constant 2 : i32
  %guard = spirv.SLessThan %c0, %n : i32
  spirv.BranchConditional %guard, ^loop(%c0, %c0 : i32, i32), ^exit(%c0 : i32)
^loop(%i: i32, %sum: i32):
  %more = spirv.BitwiseXor %sum, %i : i32
  %next = spirv.IAdd %i, %step : i32
  %again = spirv.INotEqual %next, %n : i32
  spirv.BranchConditional %again, ^loop(%next, %more : i32, i32), ^exit(%more : i32)
^exit(%result: i32):
  spirv.ReturnValue %result : i32
}

// CHECK-LABEL: @tests_old_value(
// CHECK: spirv.SLessThan
// CHECK: spirv.BranchConditional
// CHECK: spirv.mlir.loop
// CHECK: ^bb1(%[[I:[0-9]+]]: i32
// CHECK-NEXT: %[[OLD:.+]] = spirv.IAdd %[[I]], %cst-1_i32
// CHECK-NEXT: %[[TEST:.+]] = spirv.SLessThan %[[OLD]], %arg0
// CHECK-NEXT: spirv.BranchConditional %[[TEST]]
spirv.func @tests_old_value(%n: i32, %m: i32) -> i32 "None" {
  %c0 = spirv.Constant 0 : i32
  %step = spirv.Constant 1 : i32
  %guard = spirv.SLessThan %c0, %n : i32
  spirv.BranchConditional %guard, ^loop(%c0, %c0 : i32, i32), ^exit(%c0 : i32)
^loop(%i: i32, %sum: i32):
  %more = spirv.BitwiseXor %sum, %i : i32
  %next = spirv.IAdd %i, %step : i32
  %again = spirv.SLessThan %i, %n : i32
  spirv.BranchConditional %again, ^loop(%next, %more : i32, i32), ^exit(%more : i32)
^exit(%result: i32):
  spirv.ReturnValue %result : i32
}
