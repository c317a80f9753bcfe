#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int a[]; };

void main() {
  for (int i = 0; i < 16; i++) {
    if (a[i] == 0)
      continue;
    if (a[i] < 0)
      break;
    do
      a[i] -= 3;
    while (a[i] > 9);
  }
}
