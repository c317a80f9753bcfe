// Euclid's algorithm in the spirv dialect, with plain branches.

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @gcd(%first: i32, %second: i32) -> i32 "None" {
    %zero = spirv.Constant 0 : i32
    spirv.Branch ^test(%first, %second : i32, i32)
  ^test(%a: i32, %b: i32):
    %done = spirv.IEqual %b, %zero : i32
    spirv.BranchConditional %done, ^end, ^step
  ^step:
    %rest = spirv.UMod %a, %b : i32
    spirv.Branch ^test(%b, %rest : i32, i32)
  ^end:
    spirv.ReturnValue %a : i32
  }
}
