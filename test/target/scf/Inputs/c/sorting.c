// Sorting and searching arrays of integers.
#include <stddef.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))

static uint32_t data[256], scratch[256], state = 1;

static void swap(uint32_t *a, uint32_t *b) {
  uint32_t t = *a;
  *a = *b;
  *b = t;
}

NOINLINE void insertion_sort(uint32_t *a, int n) {
  for (int i = 1; i < n; i++) {
    uint32_t key = a[i];
    int j = i - 1;
    while (j >= 0 && a[j] > key) {
      a[j + 1] = a[j];
      j--;
    }
    a[j + 1] = key;
  }
}

NOINLINE void bubble_sort(uint32_t *a, unsigned n) {
  for (; n > 1; n--) {
    int swapped = 0;
    for (unsigned i = 0; i < n - 1; i++)
      if (a[i] > a[i + 1]) {
        swap(&a[i], &a[i + 1]);
        swapped = 1;
      }
    if (!swapped)
      break;
  }
}

NOINLINE void shell_sort(uint32_t *a, long n) {
  for (long gap = n / 2; gap > 0; gap /= 2)
    for (long i = gap; i < n; i++)
      for (long j = i; j >= gap && a[j - gap] > a[j]; j -= gap)
        swap(a + j, a + j - gap);
}

NOINLINE void selection_sort(uint32_t *first, uint32_t *last) {
  for (; first != last; ++first) {
    uint32_t *least = first;
    for (uint32_t *p = first + 1; p != last; ++p)
      if (*p < *least)
        least = p;
    swap(first, least);
  }
}

NOINLINE void merge_sort(uint32_t *a, uint32_t *tmp, size_t n) {
  for (size_t width = 1; width < n; width *= 2)
    for (size_t lo = 0; lo + width < n; lo += 2 * width) {
      size_t mid = lo + width, hi = mid + width < n ? mid + width : n;
      size_t i = lo, j = mid, k = 0;
      while (i < mid && j < hi)
        tmp[k++] = a[j] < a[i] ? a[j++] : a[i++];
      while (i < mid)
        tmp[k++] = a[i++];
      for (i = 0; i < k; i++)
        a[lo + i] = tmp[i];
    }
}

NOINLINE void radix_sort(uint32_t *a, uint32_t *tmp, size_t n) {
  for (unsigned shift = 0; shift < 32; shift += 8) {
    size_t count[256] = {0};
    for (size_t i = 0; i < n; i++)
      count[a[i] >> shift & 255]++;
    for (int d = 1; d <= 255; d++)
      count[d] += count[d - 1];
    for (size_t i = n; i-- > 0;)
      tmp[--count[a[i] >> shift & 255]] = a[i];
    uint32_t *t = a;
    a = tmp;
    tmp = t;
  }
}

NOINLINE int binary_search(const uint32_t *a, int n, uint32_t key) {
  int lo = 0, hi = n - 1;
  while (lo <= hi) {
    int mid = lo + (hi - lo) / 2;
    if (a[mid] == key)
      return mid;
    if (a[mid] < key)
      lo = mid + 1;
    else
      hi = mid - 1;
  }
  return -1;
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 13, 47, 200};
  uint32_t h = 0;
  for (int s = 0; s < 6; s++)
    for (int method = 0; method < 6; method++) {
      int n = sizes[s];
      for (int i = 0; i < n; i++)
        data[i] = state = state * 69069 + 7;
      uint32_t key = data[0] + (method & 1);
      switch (method) {
      case 0:
        insertion_sort(data, n);
        break;
      case 1:
        bubble_sort(data, n);
        break;
      case 2:
        shell_sort(data, n);
        break;
      case 3:
        selection_sort(data, data + n);
        break;
      case 4:
        merge_sort(data, scratch, n);
        break;
      default:
        radix_sort(data, scratch, n);
      }
      h += binary_search(data, n, key);
      for (int i = 0; i < n; i++)
        h = h * 31 + data[i];
    }
  return h & 0x7fffffff;
}
