#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int a[]; };

int find(int wanted) {
  for (int i = 1; i < 16; i++)
    if (a[i] == wanted)
      return i;
  return -1;
}

void main() {
  if (a[0] < 0)
    return;
  a[0] = find(a[0]);
}
