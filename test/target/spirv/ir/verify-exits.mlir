// RUN: spirv-structurize-opt %s --split-input-file --verify-diagnostics

spirv.func @stray_break() "None" {
  // expected-error @+1 {{is not inside a construct that it can leave}}
  structurize.break
}

// -----

spirv.func @stray_continue() "None" {
  // expected-error @+1 {{is not inside a construct that it can leave}}
  structurize.continue
}

// -----

spirv.func @stray_switch_break() "None" {
  // expected-error @+1 {{is not inside a construct that it can leave}}
  structurize.switch_break
}

// -----

spirv.func @break_with_extra_value(%c: i1, %x: i32) "None" {
  spirv.mlir.loop {
    spirv.Branch ^head
  ^head:
    spirv.BranchConditional %c, ^body, ^merge
  ^body:
    // expected-error @+1 {{must pass the arguments of its target block}}
    structurize.break %x : i32
  ^latch:
    spirv.Branch ^head
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}

// -----

spirv.func @break_in_continue_construct(%c: i1, %x: i32) "None" {
  spirv.mlir.loop {
    spirv.Branch ^head
  ^head:
    spirv.BranchConditional %c, ^body, ^merge
  ^body:
    spirv.Branch ^latch
  ^latch:
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^then, ^join
    ^then:
      // expected-error @+1 {{cannot leave a continue construct}}
      structurize.break
    ^join:
      spirv.mlir.merge
    }
    spirv.Branch ^head
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}

// -----

spirv.func @continue_with_extra_value(%c: i1, %x: i32) "None" {
  spirv.mlir.loop {
    spirv.Branch ^head
  ^head:
    spirv.BranchConditional %c, ^body, ^merge
  ^body:
    // expected-error @+1 {{must pass the arguments of its target block}}
    structurize.continue %x : i32
  ^latch:
    spirv.Branch ^head
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}

// -----

spirv.func @continue_in_continue_construct(%c: i1, %x: i32) "None" {
  spirv.mlir.loop {
    spirv.Branch ^head
  ^head:
    spirv.BranchConditional %c, ^body, ^merge
  ^body:
    spirv.Branch ^latch
  ^latch:
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^then, ^join
    ^then:
      // expected-error @+1 {{cannot leave a continue construct}}
      structurize.continue
    ^join:
      spirv.mlir.merge
    }
    spirv.Branch ^head
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}

// -----

spirv.func @switch_break_in_if(%c: i1, %x: i32) "None" {
  spirv.mlir.loop {
    spirv.Branch ^head
  ^head:
    spirv.BranchConditional %c, ^body, ^merge
  ^body:
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^then, ^join
    ^then:
      // expected-error @+1 {{is not inside a construct that it can leave}}
      structurize.switch_break
    ^join:
      spirv.mlir.merge
    }
    spirv.Branch ^latch
  ^latch:
    spirv.Branch ^head
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}

// -----

spirv.func @switch_break_with_wrong_type(%c: i1, %x: i32) "None" {
  spirv.mlir.selection {
    spirv.Switch %x : i32, [default: ^exit(%x : i32), 1: ^case]
  ^case:
    // expected-error @+1 {{must pass the arguments of its target block}}
    structurize.switch_break %c : i1
  ^exit(%result: i32):
    spirv.mlir.merge
  }
  spirv.Return
}

// -----

spirv.func @switch_break_across_loop(%c: i1, %x: i32) "None" {
  spirv.mlir.selection {
    spirv.Switch %x : i32, [default: ^exit(%x : i32), 1: ^case]
  ^case:
    spirv.mlir.loop {
      spirv.Branch ^head
    ^head:
      spirv.BranchConditional %c, ^body, ^merge
    ^body:
      // expected-error @+1 {{is not inside a construct that it can leave}}
      structurize.switch_break %x : i32
    ^latch:
      spirv.Branch ^head
    ^merge:
      spirv.mlir.merge
    }
    spirv.Branch ^exit(%x : i32)
  ^exit(%result: i32):
    spirv.mlir.merge
  }
  spirv.Return
}
