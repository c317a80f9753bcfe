#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int a[]; };

void main() {
  switch (a[0]) {
  case 1:
    a[1] = 10;
    break;
  case 2:
    a[1] = 20;
  case 3:
  case 4:
    a[2] = 30;
    break;
  default:
    a[1] = 0;
  }
}
