// Stencils and filters on one-, two- and three-dimensional grids.
#include <stddef.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))
#define CELLS 4096

enum boundary { CLAMP, WRAP, ZERO };

static float u[CELLS], w[CELLS];
static int32_t cube[12][12][48], lap[12][12][48];
static uint8_t board[CELLS], next[CELLS];

NOINLINE void heat1d(float *a, float *tmp, int n, int steps) {
  for (int t = 1; t <= steps; t++) {
    for (int i = 1; i < n - 1; i++)
      tmp[i] = 0.25f * (a[i - 1] + 2 * a[i] + a[i + 1]);
    for (int i = 1; i < n - 1; i++)
      a[i] = tmp[i];
  }
}

NOINLINE void jacobi2d(const float *restrict in, float *restrict out,
                       size_t n) {
  for (size_t y = 1; y + 1 < n; ++y)
    for (size_t x = 1; x + 1 < n; ++x) {
      size_t c = y * n + x;
      out[c] = (in[c - 1] + in[c + 1] + in[c - n] + in[c + n]) / 4;
    }
}

NOINLINE int red_black(float *g, long n, float tolerance) {
  int sweeps = 0;
  float change;
  do {
    change = 0;
    for (int colour = 0; colour < 2; colour++)
      for (long i = 1; i <= n - 2; i++)
        for (long j = 1 + ((i + colour) & 1); j <= n - 2; j += 2) {
          float *p = &g[i * n + j];
          float d = (p[-1] + p[1] + p[-n] + p[n]) / 4 - *p;
          *p += d;
          change += d < 0 ? -d : d;
        }
  } while (++sweeps < 10 && change > tolerance);
  return sweeps;
}

NOINLINE void laplace3d(int depth) {
  for (int i = 1; i < 11; i++)
    for (int j = 1; j < 11; j++)
      for (int k = 1; k < depth - 1; k++)
        lap[i][j][k] = cube[i - 1][j][k] + cube[i + 1][j][k] +
                       cube[i][j - 1][k] + cube[i][j + 1][k] +
                       cube[i][j][k - 1] + cube[i][j][k + 1] -
                       6 * cube[i][j][k];
}

NOINLINE void upwind(float *a, int n, float courant, enum boundary kind,
                     int steps) {
  while (steps--) {
    float ghost = 0;
    switch (kind) {
    case CLAMP:
      ghost = a[0];
      break;
    case WRAP:
      ghost = a[n - 1];
      break;
    case ZERO:
      break;
    }
    for (int i = n - 1; i > 0; --i)
      a[i] -= courant * (a[i] - a[i - 1]);
    a[0] -= courant * (a[0] - ghost);
  }
}

NOINLINE unsigned life(const uint8_t *cur, uint8_t *out, unsigned n) {
  unsigned alive = 0;
  for (unsigned r = 0; r != n; r++)
    for (unsigned c = 0; c != n; c++) {
      int around = 0;
      for (int dr = -1; dr <= 1; dr++)
        for (int dc = -1; dc <= 1; dc++) {
          if (!dr && !dc)
            continue;
          around += cur[(r + n + dr) % n * n + (c + n + dc) % n];
        }
      out[r * n + c] = around == 3 || (around == 2 && cur[r * n + c]);
      alive += out[r * n + c];
    }
  return alive;
}

int main(void) {
  static const int sizes[] = {0, 1, 3, 10, 41, 48};
  uint32_t sum = 0;
  for (int s = 0; s < 6; s++) {
    int n = sizes[s];
    for (int i = 0; i < CELLS; i++) {
      u[i] = i * 37 % 101;
      board[i] = i * i % 7 < 2;
      cube[i % 12][i / 12 % 12][i / 144] = i % 29;
    }
    heat1d(u, w, n * n, 3);
    jacobi2d(u, w, n);
    sum += red_black(w, n, 0.5f);
    laplace3d(n);
    if (n > 0)
      upwind(u, n, 0.5f, (enum boundary)(s % 3), 4);
    sum += life(board, next, n);
    for (int i = 0; i < CELLS; i++)
      sum = sum * 33 + (int)(16 * (u[i] + w[i])) + next[i] +
            lap[i % 12][i / 12 % 12][i % 47];
  }
  return sum >> 1;
}
