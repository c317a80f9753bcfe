// Branch weights stay with the regions that they were meant for.

// RUN: spirv-structurize-opt %s --structurize-cf=index-switch=false --allow-unregistered-dialect | \
// RUN:   FileCheck %s

// CHECK-LABEL: @empty_first_arm(
// CHECK: scf.if %arg0 {
// CHECK-NEXT: } else {
// CHECK-NEXT: "test.rare"
// CHECK-NEXT: } {branch_weights = array<i32: 2000, 1>}
func.func @empty_first_arm(%c: i1) {
  cf.cond_br %c weights([2000, 1]), ^done, ^rare
^rare:
  "test.rare"() : () -> ()
  cf.br ^done
^done:
  return
}

// CHECK-LABEL: @only_chooses(
// CHECK: scf.if
// CHECK: } {branch_weights = array<i32: 3, 4>}
func.func @only_chooses(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c weights([3, 4]), ^done(%x : i32), ^done(%y : i32)
^done(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @leaves_if_true(
// CHECK: } attributes {branch_weights = array<i32: 50, 1>}
func.func @leaves_if_true() {
  cf.br ^body
^body:
  %stop = "test.body"() : () -> i1
  cf.cond_br %stop weights([1, 50]), ^done, ^body
^done:
  return
}

// Each scf.if has the sums of the cases on its two sides.
// CHECK-LABEL: @switch(
// CHECK: } {branch_weights = array<i32: 100, 1>}
// CHECK: } {branch_weights = array<i32: 10, 101>}
func.func @switch(%x: i32) {
  cf.switch %x : i32, [default: ^done, 1: ^a, 2: ^b] {branch_weights = array<i32: 1, 10, 100>}
^a:
  "test.a"() : () -> ()
  cf.br ^done
^b:
  "test.b"() : () -> ()
  cf.br ^done
^done:
  return
}
