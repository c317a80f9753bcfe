// RUN: spirv-structurize-opt %s --structurize=verify=true --sccp=verify=true | FileCheck %s

// CHECK-LABEL: @decided_branch(
// CHECK-NOT: {{selection|BranchConditional|IMul}}
// CHECK: %[[SUM:.+]] = spirv.IAdd %arg0, %arg0
// CHECK-NEXT: spirv.{{Branch|ReturnValue}} {{.*}}%[[SUM]] : i32
// CHECK-NOT: {{selection|BranchConditional|IMul}}
spirv.func @decided_branch(%x: i32) -> i32 "None" {
  %c1 = spirv.Constant 1 : i32
  %c2 = spirv.Constant 2 : i32
  %less = spirv.SLessThan %c1, %c2 : i32
  spirv.BranchConditional %less, ^then, ^else
^then:
  %sum = spirv.IAdd %x, %x : i32
  spirv.Branch ^join(%sum : i32)
^else:
  %product = spirv.IMul %x, %x : i32
  spirv.Branch ^join(%product : i32)
^join(%result: i32):
  spirv.ReturnValue %result : i32
}

// CHECK-LABEL: @decided_switch(
// CHECK-NOT: spirv.Switch
// CHECK: spirv.ReturnValue %cst9_i32
spirv.func @decided_switch(%x: i32) -> i32 "None" {
  %c1 = spirv.Constant 1 : i32
  %c2 = spirv.Constant 2 : i32
  %three = spirv.IAdd %c1, %c2 : i32
  spirv.Switch %three : i32, [default: ^join(%x : i32), 2: ^two, 3: ^three]
^two:
  spirv.Branch ^join(%c2 : i32)
^three:
  %nine = spirv.IMul %three, %three : i32
  spirv.Branch ^join(%nine : i32)
^join(%result: i32):
  spirv.ReturnValue %result : i32
}

// An undefined value does not agree with a constant, and decides no branch.
// CHECK-LABEL: @undefined_phi(
// CHECK: spirv.{{Select|BranchConditional}} %arg0
// CHECK: spirv.ReturnValue %{{[0-9]+}} :
spirv.func @undefined_phi(%c: i1) -> i32 "None" {
  %c1 = spirv.Constant 1 : i32
  %undef = spirv.Undef : i32
  spirv.BranchConditional %c, ^then, ^join(%undef : i32)
^then:
  spirv.Branch ^join(%c1 : i32)
^join(%result: i32):
  spirv.ReturnValue %result : i32
}

// CHECK-LABEL: @undefined_condition(
// CHECK: %[[UNDEF:.+]] = spirv.Undef : i1
// CHECK: spirv.BranchConditional %[[UNDEF]]
spirv.func @undefined_condition(%x: i32, %y: i32) -> i32 "None" {
  %undef = spirv.Undef : i1
  spirv.BranchConditional %undef, ^then, ^else
^then:
  spirv.ReturnValue %x : i32
^else:
  spirv.ReturnValue %y : i32
}

// CHECK-LABEL: @undefined_results(
// CHECK: spirv.SDiv %cst1_i32, %cst0_i32
// CHECK: spirv.ShiftLeftLogical %cst1_i32, %cst32_i32
spirv.func @undefined_results() -> i32 "None" {
  %c0 = spirv.Constant 0 : i32
  %c1 = spirv.Constant 1 : i32
  %c32 = spirv.Constant 32 : i32
  %quotient = spirv.SDiv %c1, %c0 : i32
  %shifted = spirv.ShiftLeftLogical %c1, %c32 : i32, i32
  %sum = spirv.IAdd %quotient, %shifted : i32
  spirv.ReturnValue %sum : i32
}
