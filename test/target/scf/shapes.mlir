// RUN: spirv-structurize-opt %s --structurize-cf --allow-unregistered-dialect --split-input-file > %t
// RUN: FileCheck %s --implicit-check-not=' cf.' < %t

// CHECK-LABEL: @if_else(
// CHECK-NEXT: %[[R:.*]] = scf.if %arg0 -> (tensor<?xf32>) {
// CHECK-NEXT:   %[[A:.*]] = "test.a"
// CHECK-NEXT:   scf.yield %[[A]]
// CHECK-NEXT: } else {
// CHECK-NEXT:   scf.yield %arg1
// CHECK-NEXT: } {note = "kept"}
// CHECK-NEXT: return %[[R]]
func.func @if_else(%c: i1, %t: tensor<?xf32>) -> tensor<?xf32> {
  cf.cond_br %c, ^a, ^join(%t : tensor<?xf32>) {note = "kept"}
^a:
  %u = "test.a"() : () -> tensor<?xf32>
  cf.br ^join(%u : tensor<?xf32>)
^join(%r: tensor<?xf32>):
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @top_test(
// CHECK-NEXT: %[[R:.*]] = scf.while (%[[X:.*]] = %arg0)
// CHECK-NEXT:   %[[C:.*]] = "test.test"(%[[X]])
// CHECK-NEXT:   scf.condition(%[[C]]) %[[X]]
// CHECK-NEXT: } do {
// CHECK-NEXT: ^bb0(%[[Y:.*]]: f32):
// CHECK-NEXT:   %[[NEXT:.*]] = "test.body"(%[[Y]])
// CHECK-NEXT:   scf.yield %[[NEXT]]
// CHECK-NEXT: } attributes {unroll = 2 : i64}
// CHECK-NEXT: return %[[R]]
func.func @top_test(%start: f32) -> f32 {
  cf.br ^head(%start : f32)
^head(%x: f32):
  %c = "test.test"(%x) : (f32) -> i1
  cf.cond_br %c, ^body, ^done
^body:
  %y = "test.body"(%x) : (f32) -> f32
  cf.br ^head(%y : f32) {unroll = 2}
^done:
  return %x : f32
}

// CHECK-LABEL: @top_test_of_two_parts(
// CHECK: scf.while
// CHECK:   "test.test"
// CHECK:   arith.cmpi ne
// CHECK: } do {
// CHECK-NEXT: "test.body"
// CHECK-NEXT: scf.yield
func.func @top_test_of_two_parts(%a: i32, %b: i32) {
  cf.br ^head
^head:
  %c = "test.test"() : () -> i1
  cf.cond_br %c, ^second, ^done
^second:
  %d = arith.cmpi ne, %a, %b : i32
  cf.cond_br %d, ^body, ^done
^body:
  "test.body"() : () -> ()
  cf.br ^head
^done:
  return
}

// CHECK-LABEL: @top_test_of_either_part_and_a_break(
// CHECK: "test.first"
// CHECK: "test.second"
// CHECK: } do {
// CHECK: "test.body"
func.func @top_test_of_either_part_and_a_break() {
  cf.br ^head
^head:
  %a = "test.first"() : () -> i1
  cf.cond_br %a, ^either(%a : i1), ^second
^second:
  %b = "test.second"() : () -> i1
  cf.br ^either(%b : i1)
^either(%c: i1):
  cf.cond_br %c, ^body, ^done
^body:
  %d = "test.body"() : () -> i1
  cf.cond_br %d, ^done, ^head
^done:
  return
}

// CHECK-LABEL: @top_test_and_a_return(
// CHECK: scf.while
// CHECK:   "test.test"
// CHECK: } do {
// CHECK:   "test.body"
// CHECK:   "test.step"
// CHECK: {{^    }}}
// CHECK-DAG: "test.found"
// CHECK-DAG: "test.after"
func.func @top_test_and_a_return() {
  cf.br ^head
^head:
  %c = "test.test"() : () -> i1
  cf.cond_br %c, ^body, ^after
^body:
  %hit = "test.body"() : () -> i1
  cf.cond_br %hit, ^found, ^step
^step:
  "test.step"() : () -> ()
  cf.br ^head
^found:
  "test.found"() : () -> ()
  return
^after:
  "test.after"() : () -> ()
  return
}

// CHECK-LABEL: @counted(
// CHECK: %[[N:.*]] = memref.dim
// CHECK-NEXT: %[[SUM:.*]] = scf.for %[[I:.*]] = %c0 to %[[N]] step %c1 iter_args(%[[S:.*]] = %arg1)
// CHECK-NEXT:   %[[V:.*]] = memref.load %arg0[%[[I]]]
// CHECK-NEXT:   %[[T:.*]] = arith.addf %[[S]], %[[V]]
// CHECK-NEXT:   scf.yield %[[T]]
// CHECK: return %[[SUM]]
func.func @counted(%m: memref<?xf32>, %start: f32) -> f32 {
  %zero = arith.constant 0 : index
  cf.br ^head(%zero, %start : index, f32)
^head(%i: index, %s: f32):
  %n = memref.dim %m, %zero : memref<?xf32>
  %more = arith.cmpi slt, %i, %n : index
  cf.cond_br %more, ^body, ^done
^body:
  %v = memref.load %m[%i] : memref<?xf32>
  %t = arith.addf %s, %v : f32
  %one = arith.constant 1 : index
  %j = arith.addi %i, %one : index
  cf.br ^head(%j, %t : index, f32)
^done:
  return %s : f32
}

// The memory would not outlive an iteration of scf.for.
// CHECK-LABEL: @counted_with_stack_memory(
// CHECK-NOT: scf.for
// CHECK: scf.while
func.func @counted_with_stack_memory(%n: i32, %first: memref<f32>) {
  %one = arith.constant 1 : i32
  cf.br ^head(%one, %first : i32, memref<f32>)
^head(%i: i32, %last: memref<f32>):
  %more = arith.cmpi slt, %i, %n : i32
  cf.cond_br %more, ^body, ^done
^body:
  %cell = memref.alloca() : memref<f32>
  memref.copy %last, %cell : memref<f32> to memref<f32>
  %j = arith.addi %i, %one : i32
  cf.br ^head(%j, %cell : i32, memref<f32>)
^done:
  return
}

// MLIR would take an scf.for between these bounds to have no iteration.
// CHECK-LABEL: @counted_too_far(
// CHECK: scf.for unsigned %{{.*}} = %c0_i32 to %c-294967296_i32 step
func.func @counted_too_far() {
  %from = arith.constant -2000000000 : i32
  %to = arith.constant 2000000000 : i32
  %one = arith.constant 1 : i32
  cf.br ^head(%from : i32)
^head(%i: i32):
  %more = arith.cmpi slt, %i, %to : i32
  cf.cond_br %more, ^body, ^done
^body:
  "test.body"() : () -> ()
  %j = arith.addi %i, %one : i32
  cf.br ^head(%j : i32)
^done:
  return
}

// CHECK-LABEL: @endless(
// CHECK: %[[NONE:.*]] = arith.constant 0 : i32
// CHECK: scf.condition(%true)
// CHECK: "test.body"
// CHECK: return %[[NONE]]
func.func @endless() -> i32 {
  cf.br ^again
^again:
  "test.body"() : () -> ()
  cf.br ^again
}

// CHECK-LABEL: @endless_regions(
// CHECK: scf.execute_region
// CHECK: {{^      }}scf.yield %{{.*}} : f32
// CHECK: "test.op"
// CHECK: ub.unreachable
func.func @endless_regions() {
  %r = scf.execute_region -> f32 {
    cf.br ^again
  ^again:
    cf.br ^again
  }
  "test.op"() ({
    cf.br ^again
  ^again:
    cf.br ^again
  }) : () -> ()
  return
}

// CHECK-LABEL: @dead_block_uses_dead_value(
// CHECK-NOT: "test.
// CHECK: return
func.func @dead_block_uses_dead_value() {
  scf.execute_region {
    scf.yield
  ^dead:
    "test.use"(%v) : (i32) -> ()
    scf.yield
  }
  return
^also:
  %v = "test.define"() : () -> i32
  return
}

// -----

// This stands apart because a module with the spirv dialect gets guards round its loops.
// CHECK-LABEL: @dead_blocks(
// CHECK-NEXT: return
func.func @dead_blocks(%c: i1) {
  return
^dead:
  spirv.BranchConditional %c, ^dead, ^also
^also:
  return
}

// -----

// CHECK-LABEL: @nested_regions(
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT:   %[[V:.*]] = "test.a"
// CHECK-NEXT:   scf.execute_region {
// CHECK-NEXT:     scf.if %arg1 {
// CHECK-NEXT:       "test.b"(%[[V]])
func.func @nested_regions(%c: i1, %d: i1) {
  cf.cond_br %c, ^a, ^end
^a:
  %v = "test.a"() : () -> i32
  scf.execute_region {
    cf.cond_br %d, ^b, ^out
  ^b:
    "test.b"(%v) : (i32) -> ()
    llvm.br ^out
  ^out:
    scf.yield
  }
  cf.br ^end
^end:
  return
}

// The one branch that has to stay.
// CHECK-LABEL: @kinds_of_return(
// CHECK: scf.index_switch
// CHECK: cf.cond_br
// CHECK: {{^}} ^bb1
// CHECK-NEXT: return
// CHECK-NEXT: ^bb2
// CHECK-NEXT: "test.trap"
func.func @kinds_of_return(%x: i32) -> i32 {
  cf.switch %x : i32, [default: ^a, 1: ^b, 2: ^c]
^a:
  return %x : i32
^b:
  "test.trap"() : () -> ()
^c:
  %y = "test.c"() : () -> i32
  return %y : i32
}

// CHECK-LABEL: @unreachable_beside_return(
// CHECK: scf.if
// CHECK-NEXT: "test.abort"
// CHECK-NOT: unreachable
// CHECK: return %arg0
func.func @unreachable_beside_return(%x: i32, %c: i1) -> i32 {
  cf.cond_br %c, ^never, ^done
^never:
  "test.abort"() : () -> ()
  ub.unreachable
^done:
  return %x : i32
}

// An scf.for would read the tensor once more, past its end.
// CHECK-LABEL: @body_must_not_run_again(
// CHECK: scf.while
func.func @body_must_not_run_again(%t: tensor<?xi32>, %n: index, %first: i32) -> i32 {
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  cf.br ^head(%zero, %first : index, i32)
^head(%i: index, %sum: i32):
  %more = arith.cmpi ne, %i, %n : index
  cf.cond_br %more, ^body, ^done
^body:
  %e = tensor.extract %t[%i] : tensor<?xi32>
  %added = arith.addi %sum, %e : i32
  %next = arith.addi %i, %two overflow<nuw> : index
  cf.br ^head(%next, %added : index, i32)
^done:
  return %sum : i32
}
