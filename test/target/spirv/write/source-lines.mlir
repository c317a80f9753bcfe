// The source locations of a spirv.module become OpLine, and a position in the text does not.

// RUN: spirv-structurize %s --verify -o - | spirv-dis --raw-id - | \
// RUN:   FileCheck %s --implicit-check-not=OpExtension --implicit-check-not=OpString

// CHECK: %[[KERNEL:[0-9]+]] = OpString "kernel.py"
// CHECK: %[[LIBRARY:[0-9]+]] = OpString "library.py"
// CHECK: OpLine %[[KERNEL]] 3 7
// CHECK-NEXT: OpIAdd
// CHECK-NEXT: OpISub
// CHECK-NEXT: OpLine %[[LIBRARY]] 40 1
// CHECK-NEXT: OpIMul
// CHECK-NEXT: OpNoLine
// CHECK-NEXT: OpIEqual
// CHECK-NEXT: OpLine %[[KERNEL]] 5 2
// CHECK-NEXT: OpSelectionMerge
// CHECK-NEXT: OpBranchConditional
// CHECK: OpLine %[[KERNEL]] 6 4
// CHECK-NEXT: OpFunctionCall
// CHECK-NEXT: OpLine %[[KERNEL]] 7 4
// CHECK-NEXT: OpBranch
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %a = spirv.IAdd %one, %one : i32 loc("kernel.py":3:7)
    %b = spirv.ISub %a, %one : i32 loc("b"("kernel.py":3:7))
    %c = spirv.IMul %a, %b : i32 loc(callsite("library.py":40:1 at "kernel.py":4:1))
    %d = spirv.IEqual %c, %one : i32
    spirv.BranchConditional %d, ^call, ^done loc(fused["kernel.py":5:2, "kernel.py":9:9])
  ^call:
    spirv.FunctionCall @other() : () -> () loc("kernel.py":6:4)
    spirv.Branch ^done loc("kernel.py":7:4)
  ^done:
    spirv.Return
  }
  spirv.func @other() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
