// Dynamic programming over sequences, intervals and capacities.
#include <stddef.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))
#define MAXN 64
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static int dp[MAXN + 1][MAXN + 1], best[512], weights[MAXN], values[MAXN];
static char left[MAXN], right[MAXN];

NOINLINE unsigned edit_distance(const char *a, size_t n, const char *b,
                                size_t m) {
  static unsigned row[MAXN + 1];
  for (size_t j = 0; j <= m; j++)
    row[j] = j;
  for (size_t i = 1; i <= n; i++) {
    unsigned diagonal = row[0]++;
    for (size_t j = 1; j <= m; j++) {
      unsigned replace = diagonal + (a[i - 1] != b[j - 1]);
      diagonal = row[j];
      row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
    }
  }
  return row[m];
}

NOINLINE int common_subsequence(const char *a, int n, const char *b, int m) {
  for (int i = n; i >= 0; i--)
    for (int j = m; j >= 0; j--)
      if (i == n || j == m)
        dp[i][j] = 0;
      else if (a[i] == b[j])
        dp[i][j] = dp[i + 1][j + 1] + 1;
      else
        dp[i][j] = MAX(dp[i + 1][j], dp[i][j + 1]);
  return dp[0][0];
}

NOINLINE int knapsack(const int *w, const int *v, int n, int capacity) {
  for (int c = 0; c <= capacity; ++c)
    best[c] = 0;
  for (int i = 0; i < n; ++i)
    for (int c = capacity; c >= w[i]; --c)
      best[c] = MAX(best[c], best[c - w[i]] + v[i]);
  return best[capacity];
}

NOINLINE int fewest_coins(const int *coins, unsigned kinds, long amount) {
  best[0] = 0;
  for (long a = 1; a <= amount; a++) {
    best[a] = -1;
    for (unsigned k = 0; k != kinds; k++) {
      if (coins[k] > a || best[a - coins[k]] < 0)
        continue;
      int used = best[a - coins[k]] + 1;
      if (best[a] < 0 || used < best[a])
        best[a] = used;
    }
  }
  return best[amount];
}

NOINLINE int matrix_chain(const int *dim, int n) {
  for (int i = 0; i <= n; i++)
    dp[i][i] = 0;
  for (int len = 2; len <= n; len++)
    for (int i = 0; i + len <= n; i++) {
      int j = i + len - 1, cost = INT32_MAX;
      for (int k = i; k < j; k++) {
        int c = dp[i][k] + dp[k + 1][j] + dim[i] * dim[k + 1] * dim[j + 1];
        cost = MIN(cost, c);
      }
      dp[i][j] = cost;
    }
  return n ? dp[0][n - 1] : 0;
}

NOINLINE size_t longest_increasing(const int *a, size_t n) {
  size_t length = 0;
  for (size_t i = 0; i < n; i++) {
    size_t pos;
    for (pos = 0; pos < length; pos++)
      if (best[pos] >= a[i])
        break;
    best[pos] = a[i];
    length += pos == length;
  }
  return length;
}

NOINLINE long max_subarray(const int *p, const int *end) {
  long top = 0, current = 0;
  while (p < end) {
    current += *p++;
    current = MAX(current, 0);
    top = MAX(top, current);
  }
  return top;
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 9, 42, 63};
  uint32_t h = 0;
  for (int i = 0; i < MAXN; i++) {
    weights[i] = 2 + (i * 13 + 3) % 23;
    values[i] = i * 29 % 53 - 22;
    left[i] = "acgt"[i * i / 3 % 4];
    right[i] = "acgt"[i * 5 / 7 % 4];
  }
  for (int s = 0; s < 6; s++) {
    int n = sizes[s];
    h = h * 37 + edit_distance(left, n, right, sizes[(s + 1) % 6]);
    h = h * 37 + common_subsequence(left, n, right, n);
    h = h * 37 + knapsack(weights, values, n, 5 * n);
    h = h * 37 + fewest_coins(weights, n, 7 * n);
    h = h * 37 + matrix_chain(weights, n);
    h = h * 37 + longest_increasing(values, n);
    h = h * 37 + max_subarray(values, values + n);
  }
  return h & 0x7fffffff;
}
