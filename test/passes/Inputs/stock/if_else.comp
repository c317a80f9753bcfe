#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int a[]; };

void main() {
  if (a[0] > 0 && a[1] > 0)
    a[2] = 1;
  else if (a[1] < -4)
    a[2] = 2;
  else
    a[3] = 3;
}
