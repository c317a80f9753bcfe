module attributes {structurize.format = 1 : i32, structurize.words = array<i32: 119734787, 67072, 458752, 30, 0, 131089, 1, 196622, 0, 1, 393231, 4, 1, 1852399981, 0, 2, 196624, 1, 7, 327687, 3, 1919906931, 1714316389, 6775154, 262149, 1, 1852399981, 0, 131091, 4, 196641, 5, 4, 131092, 6, 262165, 7, 32, 1, 196630, 8, 32, 262187, 7, 9, 0, 262187, 7, 10, 1, 262187, 8, 11, 1056964608, 262176, 12, 6, 7, 262203, 12, 2, 6, 327734, 4, 1, 0, 5, 65592>} {
  spirv.func @main_1() "None" {
    structurize.label 13 loc(unknown)
    %cst1_si32 = spirv.Constant 1 : si32 loc(#structurize.origin<id = 10>)
    %0 = structurize.global 2 : !spirv.struct<pointer.12, ()> loc(unknown)
    %cst0_si32 = spirv.Constant 0 : si32 loc(#structurize.origin<id = 9>)
    %1 = structurize.global 11 : f32 loc(unknown)
    %2 = structurize.inst "DPdx"(%1) words [207, 0] at [1] convergent : (f32) -> f32 loc(#structurize.origin<id = 14, file = 3, line = 3, column = 7>)
    spirv.mlir.loop control(DontUnroll) {
      spirv.Branch ^bb1(%cst0_si32 : si32) loc(#structurize.origin<file = 3, line = 3, column = 7>)
    ^bb1(%3: si32 loc(#structurize.origin<id = 16>)):  // 2 preds: ^bb0, ^bb3
      structurize.label 15 loc(unknown)
      spirv.Branch ^bb2 loc(#structurize.origin<>)
    ^bb2:  // pred: ^bb1
      structurize.label 20 loc(unknown)
      %4 = structurize.inst "Load"(%0) words [61, 0] at [1] : (!spirv.struct<pointer.12, ()>) -> si32 loc(#structurize.origin<id = 21>)
      %5 = spirv.IEqual %4, %cst0_si32 : si32 loc(#structurize.origin<id = 22>)
      spirv.mlir.selection {
        spirv.Switch %4 : si32, [
          default: ^bb5,
          1: ^bb1,
          2: ^bb2,
          3: ^bb3,
          4: ^bb4
        ] loc(#structurize.origin<>)
      ^bb1:  // pred: ^bb0
        structurize.label 24 loc(unknown)
        structurize.continue loc(#structurize.origin<>)
      ^bb2:  // pred: ^bb0
        structurize.label 25 loc(unknown)
        structurize.break loc(#structurize.origin<>)
      ^bb3:  // pred: ^bb0
        structurize.label 26 loc(unknown)
        structurize.end "TerminateInvocation" words [4416] at [] loc(#structurize.origin<>)
      ^bb4:  // pred: ^bb0
        structurize.label 27 loc(unknown)
        spirv.mlir.selection {
          spirv.BranchConditional %5, ^bb1, ^bb2 loc(#structurize.origin<>)
        ^bb1:  // pred: ^bb0
          structurize.label 29 loc(unknown)
          structurize.inst "Store"(%0, %cst1_si32) words [62, 0, 0] at [1, 2] : (!spirv.struct<pointer.12, ()>, si32) -> () loc(#structurize.origin<>)
          structurize.switch_break loc(#structurize.origin<>)
        ^bb2:  // pred: ^bb0
          spirv.mlir.merge loc("structurize.added")
        } loc("structurize.added")
        structurize.label 28 loc(unknown)
        structurize.inst "Store"(%0, %cst0_si32) words [62, 0, 0] at [1, 2] : (!spirv.struct<pointer.12, ()>, si32) -> () loc(#structurize.origin<>)
        spirv.Branch ^bb5 loc(#structurize.origin<>)
      ^bb5:  // 2 preds: ^bb0, ^bb4
        spirv.mlir.merge loc("structurize.added")
      } loc("structurize.added")
      structurize.label 23 loc(unknown)
      structurize.inst "Store"(%0, %3) words [62, 0, 0] at [1, 2] : (!spirv.struct<pointer.12, ()>, si32) -> () loc(#structurize.origin<>)
      spirv.Branch ^bb3 loc(#structurize.origin<>)
    ^bb3:  // pred: ^bb2
      structurize.label 18 loc(unknown)
      %6 = spirv.IAdd %3, %cst1_si32 : si32 loc(#structurize.origin<id = 17>)
      spirv.Branch ^bb1(%6 : si32) loc(#structurize.origin<>)
    ^bb4:  // no predecessors
      spirv.mlir.merge loc("structurize.added")
    } loc("structurize.added")
    structurize.label 19 loc(unknown)
    spirv.Return loc(#structurize.origin<>)
  } loc(#structurize.origin<id = 1>)
} loc(unknown)
