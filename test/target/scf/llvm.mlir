// Functions of the llvm dialect are lifted, and keep their annotations.

// RUN: spirv-structurize-opt %s --structurize-cf --mlir-print-local-scope > %t 2> %t.said
// RUN: FileCheck %s --implicit-check-not=ub.poison --implicit-check-not=' cf.' < %t
// RUN: FileCheck %s --check-prefix=SAID < %t.said
// RUN: mlir-opt %t --convert-scf-to-cf --convert-to-llvm | mlir-translate --mlir-to-llvmir | \
// RUN:   FileCheck %s --check-prefix=BACK

#unroll = #llvm.loop_annotation<unroll = <count = 4 : i32>>
#finite = #llvm.loop_annotation<mustProgress = true>

llvm.func @work(i64)

// The guard shows that the loop starts below its bound, so the call does not matter.
// CHECK-LABEL: @widened(
// CHECK: scf.if
// CHECK: %[[N:.*]] = llvm.zext
// CHECK: scf.for %[[I:.*]] = %{{.*}} to %[[N]] step
// CHECK-NEXT: llvm.call @work(%[[I]])
// CHECK-NEXT: } {branch_weights = array<i32: 99, 1>, loop_annotation = #llvm.loop_annotation<unroll
// BACK-LABEL: @widened(
// BACK: !llvm.loop ![[LOOP:[0-9]+]]
llvm.func @widened(%n: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %start = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %any = llvm.icmp "sgt" %n, %zero : i32
  llvm.cond_br %any, ^before, ^done
^before:
  %count = llvm.zext %n : i32 to i64
  llvm.br ^body(%start : i64)
^body(%i: i64):
  llvm.call @work(%i) : (i64) -> ()
  %next = llvm.add %i, %one overflow<nsw, nuw> : i64
  %last = llvm.icmp "eq" %next, %count : i64
  llvm.cond_br %last weights([1, 99]), ^done, ^body(%next : i64) {loop_annotation = #unroll}
^done:
  llvm.return
}

// With n = 0 this counts on until the call ends the program, which may take 2^64 iterations.
// CHECK-LABEL: @may_exit(
// CHECK: scf.for unsigned {{.*}} : i128
llvm.func @may_exit(%n: i64) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^body(%zero : i64)
^body(%i: i64):
  llvm.call @work(%i) : (i64) -> ()
  %next = llvm.add %i, %one overflow<nsw, nuw> : i64
  %last = llvm.icmp "eq" %next, %n : i64
  llvm.cond_br %last, ^done, ^body(%next : i64)
^done:
  llvm.return
}

// CHECK-LABEL: @pointer(
// CHECK: llvm.ptrtoint
// CHECK: scf.for unsigned
llvm.func @pointer(%begin: !llvm.ptr, %end: !llvm.ptr, %v: i32) {
  llvm.br ^body(%begin : !llvm.ptr)
^body(%p: !llvm.ptr):
  llvm.store %v, %p : i32, !llvm.ptr
  %next = llvm.getelementptr inbounds %p[4] : (!llvm.ptr) -> !llvm.ptr, i8
  %more = llvm.icmp "ult" %next, %end : !llvm.ptr
  llvm.cond_br %more, ^body(%next : !llvm.ptr), ^done
^done:
  llvm.return
}

// Only one latch promises that the loop ends, which to LLVM is no promise.
// CHECK-LABEL: @two_latches(
// CHECK-NOT: mustProgress
llvm.func @two_latches(%a: i1, %b: i1) {
  llvm.br ^head
^head:
  llvm.cond_br %a, ^head, ^rest {loop_annotation = #finite}
^rest:
  llvm.cond_br %b, ^head, ^done
^done:
  llvm.return
}

// Case 3 does what the default does, and the cases 1 and 4 share a region.
// CHECK-LABEL: @switch(
// CHECK: scf.index_switch %{{.*}} {branch_weights = array<i32: 1001, 10010, 100>}
// CHECK-NOT: llvm.unreachable
llvm.func @switch(%x: i32, %y: i64) -> i64 {
  llvm.switch %x : i32, ^done(%y : i64) [1: ^a, 2: ^never, 3: ^done(%y : i64), 4: ^a]
    {branch_weights = array<i32: 1, 10, 100, 1000, 10000>}
^a:
  %twice = llvm.add %y, %y : i64
  llvm.br ^done(%twice : i64)
^never:
  llvm.call @work(%y) : (i64) -> ()
  llvm.unreachable
^done(%r: i64):
  llvm.return %r : i64
}

// SAID: warning: this 'llvm.call' keeps its 'llvm.func' from being lifted
// CHECK-LABEL: @tail(
// CHECK: llvm.cond_br
llvm.func @tail(%x: i64) {
  %c = llvm.trunc %x : i64 to i1
  llvm.cond_br %c, ^call, ^done
^call:
  llvm.call musttail @work(%x) : (i64) -> ()
  llvm.return
^done:
  llvm.return
}

// BACK: !{!"llvm.loop.unroll.count", i32 4}
