// How the time of declareLoops grows with a function.

#include "bench/Bench.h"
#include "spirv-structurize/llvm/CodeGen.h"
#include "support/ShaderIr.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

#include <cmath>

namespace structurize::test {

/// Repeats Part, with {0} as each number from 1 to Count, {1} as the number
/// before it and {2} as the one after. LOOP and SUM stand for calls of
/// intrinsics, and are followed by their convergence token in angle brackets.
static std::string repeat(uint32_t Count, StringRef Part) {
  std::string Pattern;
  while (!Part.empty())
    if (Part.consume_front("LOOP"))
      Pattern += "call token @llvm.experimental.convergence.loop()";
    else if (Part.consume_front("SUM"))
      Pattern += "call i32 @llvm.spv.wave.reduce.sum.i32(i32 %id)";
    else if (Part.consume_front("<"))
      Pattern += "[\"convergencectrl\"(token ";
    else if (Part.consume_front(">"))
      Pattern += ")]";
    else
      Pattern += std::exchange(Part, Part.drop_front()).front();
  std::string Text;
  for (uint32_t Number : llvm::seq(1U, Count + 1))
    Text += llvm::formatv(/*Validate=*/false, (Pattern + "\n").c_str(), Number,
                          Number - 1, Number + 1);
  return Text;
}

static std::string loopsInARow(uint32_t Blocks) {
  uint32_t Count = Blocks / 4;
  return "br label %h1\n" +
         repeat(
             Count,
             "h{0}: %t{0} = LOOP<%t0>  br i1 %c, label %a{0}, label %l{0}  "
             "l{0}: %v{0} = SUM<%t{0}>  br i1 %c, label %b{0}, label %h{0}  "
             "a{0}: %x{0} = SUM<%t{0}>  %y{0} = SUM<%t0>  br label %h{2}  "
             "b{0}: %z{0} = SUM<%t0>  store i32 %v{0}, ptr addrspace(11) %out "
             "br label %h{2}") +
         "h" + std::to_string(Count + 1) + ": ret void\n";
}

/// The innermost loop has an exit to the latch of each of the others.
static std::string nestWithFarExits(uint32_t Blocks) {
  uint32_t Count = Blocks / 3;
  return "br label %h1\n" +
         repeat(Count, "h{0}: %t{0} = LOOP<%t{1}>  br label %h{2}  "
                       "e{0}: %v{0} = add i32 %id, {0}  br i1 %c, label %l{0}, "
                       "label %e{2}  "
                       "l{0}: %p{0} = phi i32 [%v{0}, %e{0}], [0, %l{2}]  "
                       "%s{0} = SUM<%t{0}>  "
                       "store i32 %p{0}, ptr addrspace(11) %out  "
                       "br i1 %c, label %h{0}, label %l{1}") +
         llvm::formatv("h{0}: br label %e1  e{0}: br label %l{0}  "
                       "l{0}: br label %l{1}  l0: ret void\n",
                       Count + 1, Count)
             .str();
}

static std::string loopWithManyBreaks(uint32_t Blocks) {
  uint32_t Count = Blocks / 2;
  return "br label %h\n" + repeat(1, "h: %t1 = LOOP<%t0>  br label %b1") +
         repeat(Count,
                "b{0}: %v{0} = add i32 %id, {0}  br i1 %c, label %x{0}, label "
                "%b{2}  "
                "x{0}: %s{0} = SUM<%t1>  %r{0} = SUM<%t0>  "
                "store i32 %v{0}, ptr addrspace(11) %out  br label %end") +
         "b" + std::to_string(Count + 1) + ": br label %h  end: ret void\n";
}

/// The best of three runs, without the time to parse.
static double secondsToDeclare(const std::string &Ir) {
  double Best = HUGE_VAL;
  for (unsigned Runs = 0; Runs < 3; ++Runs) {
    llvm::LLVMContext Context;
    llvm::SMDiagnostic Diagnostic;
    auto M = llvm::parseAssemblyString(Ir, Diagnostic, Context);
    if (!M)
      throw std::runtime_error(Diagnostic.getMessage().str());
    Best = std::min(Best, bestOf(1, [&] {
                      if (Error E = declareLoops(*M->getFunction("main")))
                        throw std::runtime_error(llvm::toString(std::move(E)));
                    }));
  }
  return Best;
}

void benchTokens(uint32_t MaxBlocks) {
  llvm::outs() << llvm::formatv("\n| Seconds to declare loops | {0} blocks | "
                                "{1} blocks |\n|---|--:|--:|\n",
                                MaxBlocks / 10, MaxBlocks);
  for (auto [Name, Make] :
       {std::pair("Loops in a row, with two exits each", &loopsInARow),
        std::pair("One nest, with an exit to each level", &nestWithFarExits),
        std::pair("One loop with many breaks", &loopWithManyBreaks)}) {
    llvm::outs() << "| " << Name << " |";
    for (uint32_t Blocks : {MaxBlocks / 10, MaxBlocks})
      llvm::outs() << llvm::formatv(
          " {0:F3} |", secondsToDeclare(shaderIr("%c = icmp eq i32 %id, 0\n" +
                                                 Make(Blocks))));
    llvm::outs() << "\n";
  }
}

} // namespace structurize::test
