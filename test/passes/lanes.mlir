// --structurize applies the rules of lanes to a host's ops.

// RUN: split-file %s %t
// RUN: sed 's/WORK/%%s = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %%i : i32 -> i32/' %t/in.mlir > %t/sum.mlir
// RUN: not spirv-structurize-opt %t/sum.mlir --structurize 2>&1 | FileCheck %s --check-prefix=REFUSED
// REFUSED: error: which lanes run this spirv.GroupNonUniformIAdd together is in doubt
// RUN: spirv-structurize-opt %t/sum.mlir --structurize=guess-lanes 2>&1 | FileCheck %s --check-prefix=GUESSED
// GUESSED: warning: a convergent operation stands on a way out of a loop
// RUN: spirv-structurize-opt %t/sum.mlir --structurize='loop-exits=inside strict' -o /dev/null

// A call is of the kinds of what it reaches.
// RUN: sed 's/WORK/spirv.FunctionCall @plain() : () -> ()/' %t/in.mlir | spirv-structurize-opt --structurize=strict -o /dev/null
// RUN: sed 's/WORK/spirv.FunctionCall @elects() : () -> ()/' %t/in.mlir | not spirv-structurize-opt --structurize 2>&1 | grep 'in doubt'

// RUN: sed 's/WORK/spirv.ControlBarrier <Workgroup>, <Workgroup>, <None>/' %t/in.mlir | spirv-structurize-opt --structurize=strict | FileCheck %s --check-prefix=BARRIER
// BARRIER: spirv.mlir.loop
// BARRIER: {{^      }}}
// BARRIER: spirv.ControlBarrier

// RUN: sed 's/WORK/%%x = spirv.Load "StorageBuffer" %%word : i32/' %t/in.mlir | spirv-structurize-opt --structurize='loop-exits=after strict' | FileCheck %s --check-prefix=INDEX
// INDEX: spirv.mlir.loop
// INDEX-NOT: {{^      }}}
// INDEX: spirv.Load

// The index counts however many chains lie between it and the access.
// RUN: python3 %t/deepen.py < %t/in.mlir | spirv-structurize-opt --structurize='loop-exits=after strict' | FileCheck %s --check-prefix=INDEX

//--- deepen.py
import sys
types = ["i32"]
for _ in range(20):
    types.insert(0, f"!spirv.array<1 x {types[0]}>")
pointers = [f"!spirv.ptr<{each}, StorageBuffer>" for each in types]
work = "".join(f"%word{at + 1} = spirv.AccessChain %word{at}[%zero] : {pointers[at]}, i32 -> {pointers[at + 1]}\n" for at in range(20))
text = sys.stdin.read().replace("(i32 [0])", f"({types[0]} [0])").replace("!spirv.ptr<i32, StorageBuffer>", pointers[0])
print(text.replace("%word", "%word0").replace("WORK", work + '%x = spirv.Load "StorageBuffer" %word20 : i32'))

//--- in.mlir
!buffers = !spirv.ptr<!spirv.array<4 x !spirv.struct<(i32 [0])>>, StorageBuffer>
module {
  spirv.module Logical GLSL450 {
    spirv.GlobalVariable @many bind(0, 0) : !buffers
    spirv.func @search(%key: i32, %limit: i32) "None" {
      %zero = spirv.Constant 0 : i32
      %one = spirv.Constant 1 : i32
      %many = spirv.mlir.addressof @many : !buffers
      spirv.Branch ^head(%zero : i32)
    ^head(%i: i32):
      %more = spirv.ULessThan %i, %limit : i32
      spirv.BranchConditional %more, ^body, ^end
    ^body:
      %next = spirv.IAdd %i, %one : i32
      %hit = spirv.IEqual %i, %key : i32
      spirv.BranchConditional %hit, ^found, ^head(%next : i32)
    ^found:
      %word = spirv.AccessChain %many[%i, %zero] : !buffers, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
      WORK
      spirv.Branch ^end
    ^end:
      spirv.Return
    }
    spirv.func @plain() "None" {
      spirv.Return
    }
    spirv.func @elects() "None" {
      %first = spirv.GroupNonUniformElect <Subgroup> : i1
      spirv.Return
    }
  }
}
