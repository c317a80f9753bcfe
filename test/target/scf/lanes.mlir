// The ops of the gpu dialect keep their lanes, or the pass fails.

// RUN: split-file %s %t
// RUN: spirv-structurize-opt %t/settled.mlir --structurize-cf 2>&1 | FileCheck %t/settled.mlir --implicit-check-not=warning

// RUN: not spirv-structurize-opt %t/break.mlir --structurize-cf --mlir-print-ir-after-failure 2>&1 | FileCheck %t/break.mlir --check-prefix=REFUSED
// RUN: spirv-structurize-opt %t/break.mlir --structurize-cf=loop-exits=inside 2>&1 | FileCheck %t/break.mlir --check-prefix=INSIDE --implicit-check-not=warning
// RUN: spirv-structurize-opt %t/break.mlir --structurize-cf=loop-exits=after 2>&1 | FileCheck %t/break.mlir --check-prefix=AFTER --implicit-check-not=warning
// RUN: spirv-structurize-opt %t/break.mlir --structurize-cf=guess-lanes 2>&1 | FileCheck %t/break.mlir --check-prefixes=GUESSED,AFTER

// RUN: not spirv-structurize-opt %t/waterfall.mlir --structurize-cf 2>&1 | FileCheck %t/waterfall.mlir
// RUN: not spirv-structurize-opt %t/unknown.mlir --structurize-cf 2>&1 | FileCheck %t/unknown.mlir
// RUN: not spirv-structurize-opt %t/indirect.mlir --structurize-cf 2>&1 | FileCheck %t/indirect.mlir

//--- indirect.mlir
// CHECK: error: which lanes run this func.call_indirect together is in doubt
func.func @sums(%x: i32) {
  %sum = gpu.subgroup_reduce add %x : (i32) -> i32
  return
}

func.func @search(%hit: i1, %more: i1, %x: i32, %callee: (i32) -> ()) {
  cf.br ^head
^head:
  cf.cond_br %hit, ^found, ^next
^next:
  cf.cond_br %more, ^head, ^end
^found:
  func.call_indirect %callee(%x) : (i32) -> ()
  cf.br ^end
^end:
  return
}

//--- settled.mlir
// CHECK-LABEL: @takes_turns
// CHECK: scf.while
// CHECK: gpu.subgroup_broadcast
// CHECK: scf.condition
func.func @takes_turns(%key: i32) {
  cf.br ^turn
^turn:
  %first = gpu.subgroup_broadcast %key, first_active_lane : i32
  %other = arith.cmpi ne, %key, %first : i32
  cf.cond_br %other, ^turn, ^end
^end:
  return
}

// CHECK-LABEL: @two_loops
// CHECK: scf.while
// CHECK: scf.while
// CHECK: scf.condition
// CHECK: scf.yield
// CHECK: call @wait
// CHECK: scf.condition
func.func @two_loops(%cell: memref<i1>) {
  cf.br ^head
^head:
  %again = memref.load %cell[] : memref<i1>
  cf.cond_br %again, ^head, ^meet
^meet:
  func.call @wait() : () -> ()
  %more = memref.load %cell[] : memref<i1>
  cf.cond_br %more, ^head, ^end
^end:
  return
}

func.func private @wait() {
  gpu.barrier
  return
}

// Outside code for a GPU, an unknown function has no lanes to see.
func.func private @unknown()

// CHECK-LABEL: @host
// CHECK-NOT: {{ }}cf.
func.func @host(%a: i1, %b: i1) {
  cf.cond_br %a, ^left, ^right
^left:
  func.call @unknown() : () -> ()
  cf.br ^right
^right:
  cf.cond_br %b, ^left, ^end
^end:
  return
}

// All lanes of a kernel leave this loop at once.
// CHECK-LABEL: @uniform
// CHECK-NOT: {{ }}cf.
gpu.module @kernels {
  gpu.func @uniform(%limit: index, %x: i32) kernel {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %group = gpu.block_id x
    cf.br ^head(%zero : index)
  ^head(%i: index):
    %more = arith.cmpi ult, %i, %limit : index
    cf.cond_br %more, ^body, ^end
  ^body:
    %next = arith.addi %i, %one : index
    %hit = arith.cmpi eq, %i, %group : index
    cf.cond_br %hit, ^found, ^head(%next : index)
  ^found:
    %sum = gpu.subgroup_reduce add %x : (i32) -> i32
    cf.br ^end
  ^end:
    gpu.return
  }
}

//--- break.mlir
// REFUSED: error: which lanes run this gpu.subgroup_reduce together is in doubt: {{.*}}loop-exits{{.*}}guess-lanes
// REFUSED: IR Dump After
// REFUSED-NOT: scf.
// REFUSED: cf.cond_br
// INSIDE: scf.while
// INSIDE: gpu.subgroup_reduce
// INSIDE: scf.condition
// GUESSED: warning: {{.*}}it is placed after
// AFTER: scf.condition
// AFTER: gpu.subgroup_reduce
func.func @search(%cell: memref<i1>, %x: i32) -> i32 {
  cf.br ^head
^head:
  %more = memref.load %cell[] : memref<i1>
  cf.cond_br %more, ^body, ^end(%x : i32)
^body:
  %hit = memref.load %cell[] : memref<i1>
  cf.cond_br %hit, ^found, ^head
^found:
  %sum = gpu.subgroup_reduce add %x : (i32) -> i32
  cf.br ^end(%sum : i32)
^end(%result: i32):
  return %result : i32
}

//--- waterfall.mlir
// CHECK: error: which lanes run this gpu.subgroup_reduce {{.*}}waterfall loop
func.func @waterfall(%key: i32) -> i32 {
  cf.br ^turn
^turn:
  %first = gpu.subgroup_broadcast %key, first_active_lane : i32
  %mine = arith.cmpi eq, %key, %first : i32
  cf.cond_br %mine, ^work, ^turn
^work:
  %sum = gpu.subgroup_reduce add %key : (i32) -> i32
  return %sum : i32
}

//--- unknown.mlir
// CHECK: error: which lanes run this func.call {{.*}}irreducible
gpu.module @kernels {
  func.func private @unknown()
  func.func @device(%a: i1, %b: i1) {
    cf.cond_br %a, ^left, ^right
  ^left:
    func.call @unknown() : () -> ()
    cf.br ^right
  ^right:
    cf.cond_br %b, ^left, ^end
  ^end:
    return
  }
}
