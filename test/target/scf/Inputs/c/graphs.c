// Graph algorithms on edge lists, adjacency matrices and CSR arrays.
#include <stddef.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))
#define MAXV 56
#define INF 1000000

struct edge {
  int from, to, weight;
};

static struct edge edges[4 * MAXV];
static int offset[MAXV + 1], target[4 * MAXV], cost[4 * MAXV];
static int dist[MAXV], queue[MAXV], parent[MAXV], matrix[MAXV][MAXV];

NOINLINE void build_csr(const struct edge *e, int m, int n) {
  for (int v = 0; v <= n; v++)
    offset[v] = 0;
  for (int i = 0; i < m; i++)
    offset[e[i].from]++;
  for (int v = 1; v <= n; v++)
    offset[v] += offset[v - 1];
  for (int i = m - 1; i >= 0; i--) {
    int slot = --offset[e[i].from];
    target[slot] = e[i].to;
    cost[slot] = e[i].weight;
  }
}

NOINLINE int bfs(int n, int source) {
  int head = 0, tail = 0;
  for (int v = 0; v < n; v++)
    dist[v] = -1;
  dist[source] = 0;
  queue[tail++] = source;
  while (head != tail) {
    int u = queue[head++];
    for (int k = offset[u]; k < offset[u + 1]; k++) {
      if (dist[target[k]] >= 0)
        continue;
      dist[target[k]] = dist[u] + 1;
      queue[tail++] = target[k];
    }
  }
  return tail + dist[queue[tail - 1]];
}

NOINLINE void bellman_ford(const struct edge *e, size_t m, size_t n, int *d) {
  int changed;
  for (size_t v = 0; v < n; ++v)
    d[v] = v ? INF : 0;
  do {
    changed = 0;
    for (const struct edge *p = e; p != e + m; ++p)
      if (d[p->from] + p->weight < d[p->to]) {
        d[p->to] = d[p->from] + p->weight;
        changed = 1;
      }
  } while (changed);
}

NOINLINE void floyd_warshall(unsigned n, int d[][MAXV]) {
  for (unsigned k = 0; k < n; k++)
    for (unsigned i = 0; i < n; i++) {
      if (d[i][k] == INF)
        continue;
      for (unsigned j = 0; j < n; j++) {
        int via = d[i][k] + d[k][j];
        d[i][j] = via < d[i][j] ? via : d[i][j];
      }
    }
}

NOINLINE int components(const struct edge *e, long m, int n) {
  for (int v = 0; v < n; v++)
    parent[v] = v;
  for (long i = 0; i < m; i++) {
    int a = e[i].from, b = e[i].to;
    while (parent[a] != a)
      a = parent[a];
    while (parent[b] != b)
      b = parent[b];
    if (a != b) {
      parent[a] = b;
      if (--n == 1)
        break;
    }
  }
  return n;
}

NOINLINE void spmv(size_t n, const int *x, int *y) {
  for (size_t row = 0; row < n; row++) {
    int sum = 0;
    for (int k = offset[row], end = offset[row + 1]; k < end; k++)
      sum += cost[k] * x[target[k]];
    y[row] = sum;
  }
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 11, 41, 53};
  static int product[MAXV];
  uint32_t h = 0, seed = 5;
  for (int s = 0; s < 6; s++) {
    int n = sizes[s], m = 4 * n;
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        matrix[i][j] = i == j ? 0 : INF;
    for (int i = 0; i < m; i++) {
      seed = seed * 69069 + 1;
      edges[i] = (struct edge){(seed >> 8) % n, (seed >> 18) % n, 1 + i % 9};
      matrix[edges[i].from][edges[i].to] = edges[i].weight;
    }
    build_csr(edges, m, n);
    if (n > 0)
      h += bfs(n, n / 2);
    bellman_ford(edges, m, n, dist);
    floyd_warshall(n, matrix);
    h += components(edges, m / 2, n);
    spmv(n, dist, product);
    for (int v = 0; v < n; v++)
      h = h * 31 + dist[v] + product[v] + matrix[v][n - 1 - v];
  }
  return h & 0x7fffffff;
}
