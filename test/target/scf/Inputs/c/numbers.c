// Number crunching: sieves, bignums, butterfly transforms and polynomials.
#include <stddef.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))
#define PRIME 65537u

static uint8_t composite[4096];
static uint32_t x[128], y[128], z[256];
static int32_t wave[256];

NOINLINE int count_primes(int limit) {
  int count = 0;
  for (int i = 0; i <= limit; i++)
    composite[i] = 0;
  for (int p = 2; p * p <= limit; p++) {
    if (composite[p])
      continue;
    for (int q = p * p; q <= limit; q += p)
      composite[q] = 1;
  }
  for (int i = 2; i <= limit; i++)
    count += !composite[i];
  return count;
}

NOINLINE unsigned long smallest_factor(unsigned long n) {
  if (n % 2 == 0)
    return 2;
  for (unsigned long d = 3; d <= n / d; d += 2)
    if (n % d == 0)
      return d;
  return n;
}

NOINLINE uint32_t power_mod(uint64_t base, unsigned e, uint32_t modulus) {
  uint64_t result = 1;
  for (base %= modulus; e != 0; e >>= 1) {
    if (e & 1)
      result = result * base % modulus;
    base = base * base % modulus;
  }
  return result;
}

NOINLINE void big_multiply(uint32_t *r, const uint32_t *a, const uint32_t *b,
                           size_t n) {
  for (size_t i = 0; i < 2 * n; i++)
    r[i] = 0;
  for (size_t i = 0; i < n; i++) {
    uint64_t carry = 0;
    for (size_t j = 0; j < n; j++) {
      carry += (uint64_t)a[i] * b[j] + r[i + j];
      r[i + j] = (uint32_t)carry;
      carry >>= 32;
    }
    r[i + n] = (uint32_t)carry;
  }
}

NOINLINE unsigned big_digit_sum(uint32_t *a, size_t n) {
  unsigned sum = 0;
  while (n != 0) {
    uint64_t rem = 0;
    for (size_t i = n; i-- != 0;) {
      rem = rem << 32 | a[i];
      a[i] = (uint32_t)(rem / 1000000000);
      rem %= 1000000000;
    }
    do
      sum += rem % 10;
    while (rem /= 10);
    while (n > 0 && a[n - 1] == 0)
      n--;
  }
  return sum;
}

NOINLINE void hadamard(int32_t *a, unsigned n) {
  for (unsigned half = 1; half < n; half <<= 1)
    for (unsigned block = 0; block < n; block += 2 * half)
      for (unsigned k = block; k < block + half; k++) {
        int32_t p = a[k], q = a[k + half];
        a[k] = p + q;
        a[k + half] = p - q;
      }
}

NOINLINE void poly_multiply(uint32_t *r, const uint32_t *a, int da,
                            const uint32_t *b, int db) {
  for (int k = 0; k <= da + db; k++) {
    uint32_t c = 0;
    for (int i = k > db ? k - db : 0; i <= k && i <= da; i++)
      c += a[i] * b[k - i];
    r[k] = c;
  }
}

NOINLINE uint32_t horner(const uint32_t *c, long degree, uint32_t at) {
  uint64_t value = 0;
  for (long i = degree; i >= 0; --i)
    value = (value * at + c[i]) % PRIME;
  return value;
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 5, 19, 45, 100};
  uint32_t h = 0;
  for (int i = 0; i < 128; i++) {
    x[i] = power_mod(3, i + 20, 4000000007u);
    y[i] = power_mod(i, 77, PRIME);
  }
  for (int s = 0; s < 7; s++) {
    int n = sizes[s], points = s ? 1 << (s * 4 / 3) : 0;
    h = h * 41 + count_primes(n * 40) + smallest_factor(n * n * 90 + 1);
    big_multiply(z, x, y, n);
    h = h * 41 + big_digit_sum(z, 2 * n);
    poly_multiply(z, x, n, y, n / 2);
    h = h * 41 + horner(z, n + n / 2, 10) + power_mod(h, n, PRIME);
    for (int i = 0; i < points; i++)
      wave[i] = i * i % 17 - 8;
    hadamard(wave, points);
    for (int i = 0; i < points; i++)
      h = h * 3 + wave[i];
  }
  return h & 0x7fffffff;
}
