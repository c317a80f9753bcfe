// Dense and sparse linear algebra.

kernel void scale(global float *x, global const float *y, float a, int n) {
  for (int i = 0; i < n; i++)
    x[i] += a * y[i];
}

kernel void multiply(global float *c, global const float *a, global const float *b, int rows,
                     int columns, int depth) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      float sum = 0;
      for (int k = 0; k < depth; k++)
        sum += a[i * depth + k] * b[k * columns + j];
      c[i * columns + j] = sum;
    }
}

kernel void sparse(global float *y, global const float *values, global const int *starts,
                   global const int *columns, global const float *x, int rows) {
  for (int row = 0; row < rows; row++) {
    float sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; at++)
      sum += values[at] * x[columns[at]];
    y[row] = sum;
  }
}

kernel void substitute(global float *x, global const float *u, int n) {
  for (int i = n - 1; i >= 0; i--) {
    float rest = x[i];
    for (int j = i + 1; j < n; j++)
      rest -= u[i * n + j] * x[j];
    x[i] = rest / u[i * n + i];
  }
}

kernel void normalize_row(global float *x, unsigned n) {
  float total = 0;
  for (unsigned i = 0; i < n; i++)
    total += x[i];
  for (unsigned i = 0; i < n; i++)
    x[i] /= total;
}

kernel void polynomial(global float *y, global const float *terms, int degree, float x) {
  float value = 0;
  for (int power = 0; power <= degree; power++)
    value = value * x + terms[power];
  *y = value;
}
