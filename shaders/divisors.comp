#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
// The shader of docs/tutorial.md. Each lane looks for the smallest divisor of
// its number, and counts the lanes that found the same one. A workgroup has only
// four lanes, so that it fits into one subgroup at each of lavapipe's sizes.

layout(local_size_x = 4) in;
layout(binding = 0) buffer Out { uint words[]; };

void main() {
  uint id = gl_GlobalInvocationID.x;
  uint n = id + 6;
  for (uint d = 2; d < n; d++) {
    if (n % d == 0) {
      words[id] = subgroupAdd(1u);
      break;
    }
  }
}
