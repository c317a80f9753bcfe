// RUN: spirv-structurize-opt %s --structurize=verify=true --mem2reg=verify=true | FileCheck %s \
// RUN:   --implicit-check-not=spirv.Variable --implicit-check-not=spirv.Load --implicit-check-not=spirv.Store

// CHECK-LABEL: @selection(
// CHECK: %[[RESULT:.+]] = spirv.mlir.selection -> i32
// CHECK-NEXT: spirv.BranchConditional %arg0, ^bb1, ^bb2(%arg1 : i32)
// CHECK: spirv.Branch ^bb2(%arg2 : i32)
// CHECK: spirv.ReturnValue %[[RESULT]]
spirv.func @selection(%c: i1, %a: i32, %b: i32) -> i32 "None" {
  %v = spirv.Variable : !spirv.ptr<i32, Function>
  spirv.Store "Function" %v, %a : i32
  spirv.BranchConditional %c, ^then, ^join
^then:
  spirv.Store "Function" %v, %b : i32
  spirv.Branch ^join
^join:
  %result = spirv.Load "Function" %v : i32
  spirv.ReturnValue %result : i32
}

// CHECK-LABEL: @initializer(
// CHECK: spirv.ReturnValue %cst5_i32
spirv.func @initializer() -> i32 "None" {
  %c5 = spirv.Constant 5 : i32
  %v = spirv.Variable init(%c5) : !spirv.ptr<i32, Function>
  %result = spirv.Load "Function" %v : i32
  spirv.ReturnValue %result : i32
}

// CHECK-LABEL: @never_stored(
// CHECK: %[[UNDEF:.+]] = spirv.Undef
// CHECK: spirv.ReturnValue %[[UNDEF]]
spirv.func @never_stored() -> i32 "None" {
  %v = spirv.Variable : !spirv.ptr<i32, Function>
  %result = spirv.Load "Function" %v : i32
  spirv.ReturnValue %result : i32
}

// CHECK-LABEL: @volatile(
// CHECK: spirv.Variable
// CHECK: spirv.Load "Function" %{{.+}} ["Volatile"]
spirv.func @volatile() -> i32 "None" {
  %v = spirv.Variable : !spirv.ptr<i32, Function>
  %result = spirv.Load "Function" %v ["Volatile"] : i32
  spirv.ReturnValue %result : i32
}

// Each way out of the body carries what was last stored on it.
// CHECK-LABEL: @loop(
// CHECK: %[[RESULT:.+]] = spirv.mlir.loop -> i32
// CHECK-NEXT: spirv.Branch ^bb1(%arg3 : i32)
// CHECK-NEXT: ^bb1(%[[V:[0-9]+]]: i32
// CHECK: %[[SUM:.+]] = spirv.IAdd %[[V]], %[[V]]
// CHECK: structurize.break %[[SUM]] :
// CHECK: %[[PRODUCT:.+]] = spirv.IMul %[[SUM]], %[[SUM]]
// CHECK: structurize.continue %[[PRODUCT]] :
// CHECK: %[[LAST:.+]] = spirv.ISub %[[V]], %arg3
// CHECK-NEXT: spirv.Branch ^[[LATCH:bb[0-9]+]](%[[LAST]] : i32)
// CHECK-NEXT: ^[[LATCH]](%[[NEXT:[0-9]+]]: i32
// CHECK: ^bb1(%[[NEXT]] : i32)
// CHECK: spirv.ReturnValue %[[RESULT]]
spirv.func @loop(%a: i1, %b: i1, %c: i1, %x: i32) -> i32 "None" {
  %v = spirv.Variable : !spirv.ptr<i32, Function>
  spirv.Store "Function" %v, %x : i32
  spirv.Branch ^head
^head:
  %old = spirv.Load "Function" %v : i32
  spirv.BranchConditional %a, ^outer, ^rest
^outer:
  %sum = spirv.IAdd %old, %old : i32
  spirv.Store "Function" %v, %sum : i32
  spirv.BranchConditional %b, ^exit, ^inner
^inner:
  %seen = spirv.Load "Function" %v : i32
  %product = spirv.IMul %seen, %seen : i32
  spirv.Store "Function" %v, %product : i32
  spirv.BranchConditional %c, ^latch, ^rest
^rest:
  %last = spirv.ISub %old, %x : i32
  spirv.Store "Function" %v, %last : i32
  spirv.Branch ^latch
^latch:
  %next = spirv.Load "Function" %v : i32
  %stay = spirv.SLessThan %next, %x : i32
  spirv.Branch ^head
^exit:
  %result = spirv.Load "Function" %v : i32
  spirv.ReturnValue %result : i32
}
