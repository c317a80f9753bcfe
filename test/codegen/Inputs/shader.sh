#!/usr/bin/env bash
# shader.sh BODY: prints a compute shader in LLVM IR. BODY goes on in its first block, and
# has the function's token in %t0 and the lane's number in %id. These stand for more:
#   LOOP(%parent)          a loop's token
#   SUM(value, %token)     a wave operation
#   BUFFER(binding, index) the handle of one of four buffers
#   WORD(%handle, index)   a pointer into it, of the type PTR
# What follows a line "METADATA" goes after the function.
set -euo pipefail
handle='target("spirv.VulkanBuffer", [0 x i32], 12, 1)'
{
  cat <<'END'
target triple = "spirv1.6-unknown-vulkan1.3-compute"
@name = private constant [2 x i8] c"B\00"
define void @main() convergent "hlsl.numthreads"="8,1,1" "hlsl.shader"="compute" {
entry:
  %t0 = call token @llvm.experimental.convergence.entry()
  %id = call i32 @llvm.spv.thread.id(i32 0)
END
  sed '/^METADATA$/,$d' "$1"
  echo '}'
  sed '1,/^METADATA$/d' "$1"
} | sed -E '
  s/LOOP\((.*)\)/call token @llvm.experimental.convergence.loop() ["convergencectrl"(token \1)]/
  s/SUM\((.*), (.*)\)/call i32 @llvm.spv.wave.reduce.sum(i32 \1) ["convergencectrl"(token \2)]/
  s/BUFFER\((.*), (.*)\)/call '"$handle"' @llvm.spv.resource.handlefrombinding(i32 0, i32 \1, i32 4, i32 \2, ptr @name)/
  s/WORD\((.*), (.*)\)/call PTR @llvm.spv.resource.getpointer('"$handle"' \1, i32 \2)/
  s/PTR/ptr addrspace(11)/g'
