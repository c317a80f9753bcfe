#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int a[]; };

void main() {
  for (int i = 0; i < a[0]; i++)
    for (int j = 0; j < i; j++)
      a[i] += j;
}
