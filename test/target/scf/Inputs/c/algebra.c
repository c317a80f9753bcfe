// Dense linear algebra: products, triangular solves, LU and transposes.
#include <stddef.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))
#define LD 64
#define TILE 8

static double A[LD][LD], B[LD][LD], C[LD][LD], T[LD * LD], v[LD];

NOINLINE void gemm(int m, int n, int p, double alpha, double a[][LD],
                   double b[][LD], double c[][LD]) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += alpha * a[i][k] * b[k][j];
}

NOINLINE double dot(long n, const double *x, long incx, const double *y,
                    long incy) {
  double sum = 0;
  while (n-- > 0) {
    sum += *x * *y;
    x += incx;
    y += incy;
  }
  return sum;
}

NOINLINE int lu_factor(int n, double a[][LD]) {
  for (int k = 0; k < n; ++k) {
    if (a[k][k] == 0)
      return k + 1;
    for (int i = k + 1; i < n; ++i) {
      double f = a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; ++j)
        a[i][j] -= f * a[k][j];
    }
  }
  return 0;
}

NOINLINE void solve_lower(unsigned n, double l[][LD], double *x) {
  for (unsigned j = 0; j != n; j++) {
    if (x[j] == 0)
      continue;
    for (unsigned i = j + 1; i < n; i++)
      x[i] -= l[i][j] * x[j];
  }
}

NOINLINE void solve_upper(int n, double u[][LD], double *x) {
  for (int i = n - 1; i >= 0; i--) {
    double s = x[i];
    for (int j = i + 1; j <= n - 1; j++)
      s -= u[i][j] * x[j];
    x[i] = s / u[i][i];
  }
}

NOINLINE void transpose_blocked(size_t rows, size_t cols, double src[][LD],
                                double *dst) {
  for (size_t ii = 0; ii < rows; ii += TILE)
    for (size_t jj = 0; jj < cols; jj += TILE) {
      size_t iend = ii + TILE < rows ? ii + TILE : rows;
      size_t jend = jj + TILE < cols ? jj + TILE : cols;
      for (size_t i = ii; i < iend; i++)
        for (size_t j = jj; j < jend; j++)
          dst[j * rows + i] = src[i][j];
    }
}

NOINLINE double norm_inf(size_t n, const double *a) {
  double best = 0;
  for (size_t i = 0; i < n; i++) {
    double sum = 0;
    for (const double *p = a + i * n, *end = p + n; p != end; ++p)
      sum += *p < 0 ? -*p : *p;
    if (sum > best)
      best = sum;
  }
  return best;
}

static uint32_t mix(uint32_t h, double x) {
  return h * 31 + (uint32_t)(int64_t)(x * 1024);
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 7, 16, 43, 61};
  uint32_t h = 0;
  for (int s = 0; s < 7; s++) {
    int n = sizes[s];
    for (int i = 0; i < LD; i++) {
      v[i] = i % 5 * 100;
      // A dominant diagonal lets LU do without pivoting.
      for (int j = 0; j < LD; j++) {
        A[i][j] = i == j ? 400 : (i * 7 + j * 3) % 11 - 5;
        B[i][j] = (i ^ j) % 9 - 4;
      }
    }
    gemm(n, n, n, 0.5, A, B, C);
    transpose_blocked(n, n, C, T);
    h = mix(h, norm_inf(n, T));
    h = mix(h, lu_factor(n, A));
    solve_lower(n, A, v);
    solve_upper(n, A, v);
    h = mix(h, dot(n, v, 1, T, n));
  }
  return h & 0x7fffffff;
}
