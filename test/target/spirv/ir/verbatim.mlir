// A run of straight-line code prints, parses and verifies.

// RUN: spirv-structurize-opt %s --split-input-file --verify-diagnostics | spirv-structurize-opt --split-input-file | FileCheck %s

// The passes could not see that it uses %%5, so they refuse it.
// RUN: sed '/^\/\/ ---/,$d' %s | not spirv-structurize-opt --mem2reg 2>&1 | FileCheck %s --check-prefix=PASS
// PASS: error: cannot see the uses inside a structurize.verbatim

// CHECK: %0 = structurize.verbatim(%arg0) words [327808, 1, 7, 0, 5, 262270, 1, 8, 7] at [3] defines [8, 7] : (i32) -> i32
spirv.func @adds_and_negates(%x: i32) -> i32 "None" {
  %0 = structurize.verbatim(%x) words [327808, 1, 7, 0, 5, 262270, 1, 8, 7] at [3] defines [8, 7] : (i32) -> i32
  spirv.ReturnValue %0 : i32
}

// -----

// expected-error @+1 {{needs words that are whole instructions}}
structurize.verbatim() words [327808, 1, 7] at [] defines [7] : () -> ()

// -----

// expected-error @+1 {{needs words that are whole instructions}}
structurize.verbatim() words [128] at [] defines [] : () -> ()

// -----

// expected-error @+1 {{cannot hold OpReturn}}
structurize.verbatim() words [65789] at [] defines [] : () -> ()

// -----

spirv.func @slot_is_an_opcode(%x: i32) "None" {
  // expected-error @+1 {{needs one slot among its operand words for each input}}
  structurize.verbatim(%x) words [262270, 1, 8, 0] at [0] defines [8] : (i32) -> ()
  spirv.Return
}

// -----

spirv.func @slot_is_outside(%x: i32) "None" {
  // expected-error @+1 {{needs one slot among its operand words for each input}}
  structurize.verbatim(%x) words [262270, 1, 8, 0] at [4] defines [8] : (i32) -> ()
  spirv.Return
}

// -----

// expected-error @+1 {{needs an id that its words define for each result}}
%0 = structurize.verbatim() words [262270, 1, 8, 7] at [] defines [] : () -> i32

// -----

// expected-error @+1 {{needs an id that its words define for each result}}
%0 = structurize.verbatim() words [262270, 1, 8, 7] at [] defines [9] : () -> i32
