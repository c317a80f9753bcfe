// tiny-opt collatz.mlir --lift-to-tiny

// Counts the steps from n to 1. The cycle has two entries, and one way out that is never taken.
func.func @steps(%n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %is_odd = arith.trunci %n : i32 to i1
  cf.cond_br %is_odd, ^odd(%n, %c0 : i32, i32), ^even(%n, %c0 : i32, i32)
^odd(%a: i32, %i: i32):
  %tripled = arith.muli %a, %c3 : i32
  %up = arith.addi %tripled, %c1 : i32
  %i1 = arith.addi %i, %c1 : i32
  cf.switch %a : i32, [default: ^even(%up, %i1 : i32, i32), 0: ^never, 1: ^done]
^even(%b: i32, %j: i32):
  %half = arith.shrui %b, %c1 : i32
  %j1 = arith.addi %j, %c1 : i32
  %stops = arith.trunci %half : i32 to i1
  cf.cond_br %stops, ^odd(%half, %j1 : i32, i32), ^even(%half, %j1 : i32, i32)
^never:
  tiny.unreachable
^done:
  return %i : i32
}

func.func @forever() -> i32 {
  cf.br ^again
^again:
  cf.br ^again
}

func.func @main() -> i32 {
  %n = arith.constant 27 : i32
  %steps = call @steps(%n) : (i32) -> i32
  return %steps : i32
}
