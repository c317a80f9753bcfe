// Strings, lists and sorting.

kernel void text_length(global int *out, global const char *text) {
  int length = 0;
  while (text[length] != 0)
    length++;
  *out = length;
}

kernel void checksum(global unsigned *out, global const unsigned char *at, unsigned count) {
  unsigned sum = 0;
  while (count-- != 0) {
    sum ^= *at++;
    for (int bit = 0; bit < 40; bit++)
      sum = sum & 1 ? sum >> 1 ^ out[bit] : sum >> 1;
  }
  *out = sum;
}

kernel void sum_range(global int *out, global const int *begin, int count) {
  int sum = 0;
  for (global const int *at = begin; at != begin + count; at++)
    sum += *at;
  *out = sum;
}

kernel void walk_list(global int *out, global const int *next, int node) {
  while (node >= 0) {
    out[node]++;
    node = next[node];
  }
}

kernel void lower_bound(global int *out, global const int *keys, int count, int wanted) {
  int low = 0, high = count;
  while (low < high) {
    int middle = (low + high) / 2;
    if (keys[middle] < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  *out = low;
}

kernel void insertion_sort(global int *keys, int count) {
  for (int i = 1; i < count; i++) {
    int key = keys[i], j = i - 1;
    while (j >= 0 && keys[j] > key) {
      keys[j + 1] = keys[j];
      j--;
    }
    keys[j + 1] = key;
  }
}

kernel void merge(global int *out, global const int *a, global const int *b, int m, int n) {
  int i = 0, j = 0;
  while (i < m && j < n)
    *out++ = a[i] < b[j] ? a[i++] : b[j++];
  while (i < m)
    *out++ = a[i++];
  while (j < n)
    *out++ = b[j++];
}

kernel void first_mismatch(global int *out, global const int *a, global const int *b, int count) {
  for (int i = 0; i < count; i++) {
    if (a[i] < 0)
      continue;
    if (a[i] != b[i]) {
      out[1] = i;
      return;
    }
    out[2] += a[i];
  }
  out[0] = count;
}
