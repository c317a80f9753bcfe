// The result avoids the shapes that MLIR 22's own passes get wrong.

// RUN: spirv-structurize-opt %s --structurize-cf | mlir-opt --inline --canonicalize | \
// RUN:   mlir-opt --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts | \
// RUN:   mlir-runner -e main --entry-point-result=i32 | FileCheck %s

// CHECK: {{^}}388{{$}}

// Once it is inlined, its bounds are 200 apart, which no i8 can say.
func.func private @count(%from: i8, %to: i8) -> i32 {
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %step = arith.constant 1 : i8
  cf.br ^head(%from, %none : i8, i32)
^head(%i: i8, %trips: i32):
  %more = arith.cmpi slt, %i, %to : i8
  cf.cond_br %more, ^body, ^done
^body:
  %next = arith.addi %i, %step : i8
  %sum = arith.addi %trips, %one : i32
  cf.br ^head(%next, %sum : i8, i32)
^done:
  return %trips : i32
}

// Its bounds are a constant apart, which MLIR would read as negative.
func.func private @count_on(%from: i8) -> i32 attributes {no_inline} {
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %step = arith.constant 1 : i8
  %span = arith.constant 150 : i8
  %to = arith.addi %from, %span overflow<nuw> : i8
  cf.br ^head(%from, %none : i8, i32)
^head(%i: i8, %trips: i32):
  %more = arith.cmpi ult, %i, %to : i8
  cf.cond_br %more, ^body, ^done
^body:
  %next = arith.addi %i, %step : i8
  %sum = arith.addi %trips, %one : i32
  cf.br ^head(%next, %sum : i8, i32)
^done:
  return %trips : i32
}

// Their spans fit no signed number of their width either.
func.func private @count_far(%from: i32, %to: i32) -> i32 {
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %step = arith.constant 125000000 : i32
  cf.br ^head(%from, %none : i32, i32)
^head(%i: i32, %trips: i32):
  %more = arith.cmpi slt, %i, %to : i32
  cf.cond_br %more, ^body, ^done
^body:
  %next = arith.addi %i, %step overflow<nsw> : i32
  %sum = arith.addi %trips, %one : i32
  cf.br ^head(%next, %sum : i32, i32)
^done:
  return %trips : i32
}

func.func private @count_farther(%from: index, %to: index) -> i32 {
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %step = arith.constant 1000000000000000000 : index
  cf.br ^head(%from, %none : index, i32)
^head(%i: index, %trips: i32):
  %more = arith.cmpi slt, %i, %to : index
  cf.cond_br %more, ^body, ^done
^body:
  %next = arith.addi %i, %step overflow<nsw> : index
  %sum = arith.addi %trips, %one : i32
  cf.br ^head(%next, %sum : index, i32)
^done:
  return %trips : i32
}

func.func @main() -> i32 {
  %from = arith.constant -100 : i8
  %to = arith.constant 100 : i8
  %signed = call @count(%from, %to) : (i8, i8) -> i32
  %unsigned = call @count_on(%to) : (i8) -> i32
  %low = arith.constant -1750000000 : i32
  %high = arith.constant 1750000000 : i32
  %far = call @count_far(%low, %high) : (i32, i32) -> i32
  %lower = arith.constant -5000000000000000000 : index
  %higher = arith.constant 5000000000000000000 : index
  %farther = call @count_farther(%lower, %higher) : (index, index) -> i32
  %narrow = arith.addi %signed, %unsigned : i32
  %wide = arith.addi %far, %farther : i32
  %trips = arith.addi %narrow, %wide : i32
  return %trips : i32
}

func.func private @abort()

func.func private @never_returns() -> i32 {
  cf.br ^end
^end:
  call @abort() : () -> ()
  ub.unreachable
}

func.func @calls_it() -> i32 {
  %x = call @never_returns() : () -> i32
  %y = scf.execute_region -> i32 {
    cf.br ^end
  ^end:
    func.call @abort() : () -> ()
    ub.unreachable
  }
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}
