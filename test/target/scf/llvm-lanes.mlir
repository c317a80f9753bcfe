// An intrinsic of a GPU that is imported as a call by name may see the other lanes.

// RUN: not spirv-structurize-opt %s --structurize-cf 2>&1 | FileCheck %s
// So may one without operands.
// RUN: sed 's/"llvm.amdgcn.ballot.i64"(%%a) : (i1)/"llvm.nvvm.activemask"() : ()/' %s | \
// RUN:   not spirv-structurize-opt --structurize-cf 2>&1 | FileCheck %s

// CHECK: error: {{.*}}in doubt
llvm.func @f(%p: !llvm.ptr) {
  llvm.br ^head
^head:
  %a = llvm.load %p : !llvm.ptr -> i1
  llvm.cond_br %a, ^vote, ^latch
^vote:
  %lanes = llvm.call_intrinsic "llvm.amdgcn.ballot.i64"(%a) : (i1) -> i64
  llvm.store %lanes, %p : i64, !llvm.ptr
  llvm.br ^done
^latch:
  %b = llvm.load %p : !llvm.ptr -> i1
  llvm.cond_br %b, ^head, ^done
^done:
  llvm.return
}
