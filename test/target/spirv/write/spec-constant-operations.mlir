// spirv.SpecConstantOperation keeps its operands and its literals, with the passes or without.

// RUN: spirv-structurize %s --verify -o - | spirv-dis --raw-id - | FileCheck %s
// RUN: spirv-structurize-opt %s --structurize --sccp | spirv-structurize - -o - | \
// RUN:   spirv-dis --raw-id - | FileCheck %s

// CHECK: %[[ELEMENT:[0-9]+]] = OpSpecConstantOp %{{[0-9]+}} CompositeExtract %{{[0-9]+}} 1
// CHECK: %[[TEST:[0-9]+]] = OpSpecConstantOp %{{[0-9]+}} IEqual %[[ELEMENT]] %
// CHECK: OpBranchConditional %[[TEST]]
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.SpecConstant @size spec_id(0) = 3 : i32
  spirv.func @main() "None" {
    spirv.Branch ^first
  ^second:
    %size = spirv.mlir.referenceof @size : i32
    %same = spirv.SpecConstantOperation wraps "spirv.IEqual"(%element, %size) : (i32, i32) -> i1
    spirv.BranchConditional %same, ^first, ^done
  ^first:
    %pair = spirv.Constant dense<[1, 2]> : vector<2xi32>
    %element = spirv.SpecConstantOperation wraps "spirv.CompositeExtract"(%pair)
      {indices = [1 : i32]} : (vector<2xi32>) -> i32
    spirv.Branch ^second
  ^done:
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
