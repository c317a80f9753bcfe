// RUN: spirv-structurize-opt %s --split-input-file --verify-diagnostics

spirv.func @no_opcode(%x: i32) "None" {
  // expected-error @+1 {{needs an opcode, and words that fit an instruction}}
  %0 = structurize.inst "SNegate"(%x) words [] at [1] : (i32) -> i32
  spirv.Return
}

// -----

spirv.func @wide_opcode(%x: i32) "None" {
  // expected-error @+1 {{needs an opcode, and words that fit an instruction}}
  %0 = structurize.inst "SNegate"(%x) words [65536, 0] at [1] : (i32) -> i32
  spirv.Return
}

// -----

spirv.func @negative_opcode(%x: i32) "None" {
  // expected-error @+1 {{needs an opcode, and words that fit an instruction}}
  %0 = structurize.inst "SNegate"(%x) words [-1, 0] at [1] : (i32) -> i32
  spirv.Return
}

// -----

spirv.func @missing_slot(%x: i32) "None" {
  // expected-error @+1 {{needs one slot within its words for each input}}
  %0 = structurize.inst "SNegate"(%x) words [126, 0] at [] : (i32) -> i32
  spirv.Return
}

// -----

spirv.func @extra_slot(%x: i32) "None" {
  // expected-error @+1 {{needs one slot within its words for each input}}
  %0 = structurize.inst "SNegate"(%x) words [126, 0] at [1, 1] : (i32) -> i32
  spirv.Return
}

// -----

spirv.func @slot_on_opcode(%x: i32) "None" {
  // expected-error @+1 {{needs one slot within its words for each input}}
  %0 = structurize.inst "SNegate"(%x) words [126, 0] at [0] : (i32) -> i32
  spirv.Return
}

// -----

spirv.func @slot_past_words(%x: i32) "None" {
  // expected-error @+1 {{needs one slot within its words for each input}}
  %0 = structurize.inst "SNegate"(%x) words [126, 0] at [2] : (i32) -> i32
  spirv.Return
}

// -----

spirv.func @negative_slot(%x: i32) "None" {
  // expected-error @+1 {{needs one slot within its words for each input}}
  %0 = structurize.inst "SNegate"(%x) words [126, 0] at [-1] : (i32) -> i32
  spirv.Return
}

// -----

spirv.func @valid(%x: i32) "None" {
  %0 = structurize.inst "SNegate"(%x) words [126, 0] at [1] : (i32) -> i32
  spirv.Return
}

// -----

spirv.func @end_slot_past_words(%x: i32) -> i32 "None" {
  // expected-error @+1 {{needs one slot within its words for each input}}
  structurize.end "ReturnValue"(%x : i32) words [254] at [1]
}
