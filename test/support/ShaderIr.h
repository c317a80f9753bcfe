// LLVM IR for a compute shader, with no compiler in between.

#ifndef STRUCTURIZE_TEST_SHADERIR_H
#define STRUCTURIZE_TEST_SHADERIR_H

#include <string>

namespace structurize::test {

/// Wraps Body, which continues the entry block, in a compute shader. Body can
/// use the function's convergence token %t0, the lane's number %id, the buffer
/// %buffer, and %out, a pointer to the lane's word of the buffer. LLVM's parser
/// declares the intrinsics by itself.
inline std::string shaderIr(const std::string &Body) {
  return R"ir(target triple = "spirv1.6-unknown-vulkan1.3-compute"
    @name = private constant [2 x i8] c"B\00"
    define void @main() convergent "hlsl.numthreads"="8,1,1" "hlsl.shader"="compute" {
    entry:
      %t0 = call token @llvm.experimental.convergence.entry()
      %id = call i32 @llvm.spv.thread.id(i32 0)
      %buffer = call target("spirv.VulkanBuffer", [0 x i32], 12, 1)
        @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
      %out = call ptr addrspace(11) @llvm.spv.resource.getpointer(
        target("spirv.VulkanBuffer", [0 x i32], 12, 1) %buffer, i32 %id)
    )ir" +
         Body + "}\n";
}

} // namespace structurize::test

#endif
