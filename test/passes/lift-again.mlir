// A pass that has to lift a function again does so with its own options.

// RUN: spirv-structurize-opt %s --mem2reg=verify=true | FileCheck %s --check-prefix=NESTED
// RUN: spirv-structurize-opt %s --mem2reg="max-depth=2 verify=true" | FileCheck %s --check-prefix=FLAT
// RUN: spirv-structurize-opt %s --sccp="max-depth=2 verify=true" | FileCheck %s --check-prefix=FLAT
// RUN: spirv-structurize-opt %s --reg2mem="max-depth=2 verify=true" | FileCheck %s --check-prefix=FLAT

// NESTED-COUNT-3: spirv.mlir.loop
// An added loop's back edge is a plain branch.
// NESTED: spirv.BranchConditional %arg1, ^[[LATCH:bb[0-9]+]],
// NESTED-NEXT: ^[[LATCH]]:
// NESTED-NEXT: spirv.Branch ^bb1
// FLAT: spirv.mlir.loop
// FLAT-NOT: spirv.mlir.loop
spirv.func @three_loops(%again: i1, %more: i1) "None" {
  spirv.Branch ^outer
^outer:
  spirv.Branch ^middle
^middle:
  spirv.Branch ^inner
^inner:
  spirv.BranchConditional %again, ^inner, ^next
^next:
  spirv.BranchConditional %again, ^middle, ^latch
^latch:
  spirv.BranchConditional %more, ^outer, ^done
^done:
  spirv.Return
}
