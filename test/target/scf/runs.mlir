// Upstream's lowering of the result computes the same as that of the input.

// DEFINE: %{run} = mlir-opt --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts | \
// DEFINE:   mlir-runner -e main --entry-point-result=i32 | FileCheck %s
// RUN: cat %s | %{run}
// RUN: spirv-structurize-opt %s --structurize-cf | %{run}

// CHECK: {{^}}4321321{{$}}

// Its cases do not fit the 32 bits that the lowering gives a switch on an index.
func.func @digit(%x: i64, %so_far: i32) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %ten = arith.constant 10 : i32
  cf.switch %x : i64, [
    default: ^end(%four : i32),
    7: ^end(%one : i32),
    0x100000007: ^end(%two : i32),
    -1: ^end(%three : i32),
    8: ^end(%one : i32)
  ]
^end(%digit: i32):
  %shifted = arith.muli %so_far, %ten : i32
  %sum = arith.addi %shifted, %digit : i32
  return %sum : i32
}

func.func @main() -> i32 {
  %inputs = arith.constant dense<[0x200000007, -1, 0x100000007, 7, -1, 0x100000007, 8]> : vector<7xi64>
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %count = arith.constant 7 : i32
  cf.br ^head(%zero, %zero : i32, i32)
^head(%i: i32, %digits: i32):
  %more = arith.cmpi slt, %i, %count : i32
  cf.cond_br %more, ^body, ^done
^body:
  %x = llvm.extractelement %inputs[%i : i32] : vector<7xi64>
  %next = call @digit(%x, %digits) : (i64, i32) -> i32
  %j = arith.addi %i, %one : i32
  cf.br ^head(%j, %next : i32, i32)
^done:
  return %digits : i32
}
