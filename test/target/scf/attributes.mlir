// The attributes of a branch stay with what it means, also where a break is led
// back to its loop's test.

// RUN: spirv-structurize-opt %s --structurize-cf --allow-unregistered-dialect | \
// RUN:   FileCheck %s --implicit-check-not=mark

// CHECK-LABEL: @latch_that_breaks(
// CHECK: {{^    }}} attributes {mark}
func.func @latch_that_breaks(%c: i1) {
  cf.br ^head
^head:
  cf.cond_br %c, ^body, ^done
^body:
  %d = "test.body"() : () -> i1
  cf.cond_br %d, ^head, ^done {mark}
^done:
  return
}

// CHECK-LABEL: @break(
// CHECK: scf.if
// CHECK: "test.rest"
// CHECK-NEXT: } {mark}
func.func @break(%c: i1) {
  cf.br ^head
^head:
  cf.cond_br %c, ^body, ^done
^body:
  %d = "test.body"() : () -> i1
  cf.cond_br %d, ^rest, ^done {mark}
^rest:
  "test.rest"() : () -> ()
  cf.br ^head
^done:
  return
}

// CHECK-LABEL: @latch_of_two_loops(
// CHECK: {{^      }}} attributes {mark}
func.func @latch_of_two_loops(%c: i1) {
  cf.br ^outer
^outer:
  cf.cond_br %c, ^inner, ^done
^inner:
  %d = "test.body"() : () -> i1
  cf.cond_br %d, ^outer, ^inner {mark}
^done:
  return
}

// CHECK-LABEL: @endless(
// CHECK: } attributes {mark}
func.func @endless(%c: i1, %x: i32, %y: i32) {
  cf.br ^head(%x : i32)
^head(%v: i32):
  "test.body"(%v) : (i32) -> ()
  cf.cond_br %c, ^head(%x : i32), ^head(%y : i32) {mark}
}
