// RUN: spirv-structurize-opt %s --structurize=verify=true -o %t.early
// RUN: FileCheck %s --check-prefixes=CHECK,EARLY < %t.early
// RUN: spirv-structurize-opt %s --structurize="form=single-exit verify=true" -o %t.single
// RUN: FileCheck %s --check-prefixes=CHECK,SINGLE < %t.single

// Single-exit form needs no op of the companion dialect.
// RUN: not grep -E '(^|= ) *structurize\.' %t.single

// Both results are input again.
// RUN: spirv-structurize-opt %t.early --structurize=verify=true | FileCheck %s --check-prefixes=CHECK,EARLY
// RUN: spirv-structurize-opt %t.single --structurize="form=single-exit verify=true" | FileCheck %s --check-prefixes=CHECK,SINGLE

// CHECK-LABEL: @diamond(
// CHECK: %[[RESULT:.+]] = spirv.mlir.selection -> i32
// CHECK-NEXT: spirv.BranchConditional %arg0
// CHECK: spirv.IAdd
// CHECK: spirv.IMul
// CHECK: spirv.mlir.merge %
// CHECK: spirv.ReturnValue %[[RESULT]]
spirv.func @diamond(%c: i1, %a: i32) -> i32 "None" {
  spirv.BranchConditional %c, ^then, ^else
^then:
  %sum = spirv.IAdd %a, %a : i32
  spirv.Branch ^join(%sum : i32)
^else:
  %product = spirv.IMul %a, %a : i32
  spirv.Branch ^join(%product : i32)
^join(%result: i32):
  spirv.ReturnValue %result : i32
}

// CHECK-LABEL: @loop_exits(
// CHECK: spirv.mlir.loop
// EARLY: spirv.Store "Private" %arg4, %arg3
// EARLY-NEXT: structurize.break
// SINGLE-NOT: spirv.Store
// CHECK: spirv.IAdd
// CHECK: spirv.SLessThan
// CHECK: spirv.mlir.merge
// SINGLE: spirv.Store "Private" %arg4, %arg3
// CHECK: spirv.Return
spirv.func @loop_exits(%a: i1, %b: i1, %c: i1, %x: i32, %p: !spirv.ptr<i32, Private>) "None" {
  spirv.Branch ^head
^head:
  spirv.BranchConditional %a, ^outer, ^rest
^outer:
  spirv.BranchConditional %b, ^leave, ^inner
^leave:
  spirv.Store "Private" %p, %x : i32
  spirv.Branch ^exit
^inner:
  spirv.BranchConditional %c, ^latch, ^rest
^rest:
  %sum = spirv.IAdd %x, %x : i32
  spirv.Store "Private" %p, %sum : i32
  spirv.Branch ^latch
^latch:
  %again = spirv.Load "Private" %p : i32
  %stay = spirv.SLessThan %again, %x : i32
  spirv.BranchConditional %stay, ^head, ^exit
^exit:
  spirv.Return
}

// CHECK-LABEL: @switch_exits(
// CHECK: spirv.mlir.selection -> i32
// CHECK-NEXT: spirv.Switch %arg0
// CHECK: %[[SUM:.+]] = spirv.IAdd
// EARLY: structurize.switch_break %[[SUM]] : i32
// SINGLE: spirv.Branch ^{{.+}}(%{{.+}}, %[[SUM]] : i1, i32)
// CHECK: spirv.IMul
spirv.func @switch_exits(%x: i32, %a: i1, %b: i1, %p: !spirv.ptr<i32, Private>) -> i32 "None" {
  spirv.Switch %x : i32, [default: ^exit(%x : i32), 1: ^case]
^case:
  spirv.BranchConditional %a, ^inner, ^rest
^inner:
  %sum = spirv.IAdd %x, %x : i32
  spirv.BranchConditional %b, ^exit(%sum : i32), ^rest
^rest:
  %product = spirv.IMul %x, %x : i32
  spirv.Branch ^exit(%product : i32)
^exit(%result: i32):
  spirv.ReturnValue %result : i32
}

// A flag picks the entry, and no block is copied.
// CHECK-LABEL: @irreducible(
// CHECK: spirv.mlir.loop -> i32
// CHECK-NOT: spirv.mlir.loop
// CHECK: ^bb1(%[[FLAG:[0-9]+]]: i1
// CHECK: spirv.mlir.selection
// CHECK-NEXT: spirv.BranchConditional %[[FLAG]]
// CHECK: spirv.IAdd
// CHECK: spirv.IMul
// CHECK-NOT: spirv.{{IAdd|IMul|mlir.loop}}
spirv.func @irreducible(%c: i1, %n: i32) -> i32 "None" {
  spirv.BranchConditional %c, ^left(%n : i32), ^right(%n : i32)
^left(%l: i32):
  %sum = spirv.IAdd %l, %n : i32
  spirv.Branch ^right(%sum : i32)
^right(%r: i32):
  %product = spirv.IMul %r, %n : i32
  %stay = spirv.SLessThan %product, %n : i32
  spirv.BranchConditional %stay, ^left(%product : i32), ^exit
^exit:
  spirv.ReturnValue %product : i32
}
