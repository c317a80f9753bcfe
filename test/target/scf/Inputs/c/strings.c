// Byte buffers and strings: scanning, checksums and encodings.
#include <stddef.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))

static char text[512], out[1100];

NOINLINE void upper_case(char *s) {
  for (; *s; s++)
    if (*s >= 'a' && *s <= 'z')
      *s -= 'a' - 'A';
}

NOINLINE uint32_t crc32(const void *data, size_t len) {
  const uint8_t *p = data;
  uint32_t crc = 0xffffffff;
  while (len--) {
    crc ^= *p++;
    for (int bit = 0; bit < 8; bit++)
      crc = crc & 1 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
  }
  return ~crc;
}

NOINLINE uint16_t ones_complement_sum(const uint8_t *buf, int len) {
  uint32_t sum = 0;
  int i;
  for (i = 0; i + 1 < len; i += 2)
    sum += buf[i] << 8 | buf[i + 1];
  if (i < len)
    sum += buf[i] << 8;
  while (sum >> 16)
    sum = (sum & 0xffff) + (sum >> 16);
  return ~sum;
}

NOINLINE void hex_encode(char *dst, const uint8_t *src, unsigned n) {
  for (unsigned i = 0; i < n; ++i) {
    *dst++ = "0123456789abcdef"[src[i] >> 4];
    *dst++ = "0123456789abcdef"[src[i] & 15];
  }
  *dst = 0;
}

NOINLINE long find(const char *hay, long n, const char *needle, long m) {
  for (long i = 0; i <= n - m; i++) {
    for (long j = 0; j < m; j++)
      if (hay[i + j] != needle[j])
        goto mismatch;
    return i;
  mismatch:;
  }
  return -1;
}

NOINLINE size_t escape(char *dst, const char *src, const char *end) {
  char *d = dst;
  while (src != end) {
    char c = *src++;
    switch (c) {
    case '\r':
      continue;
    case '\n':
      *d++ = '\\';
      c = 'n';
      break;
    case '"':
    case '\\':
      *d++ = '\\';
      break;
    }
    *d++ = c;
  }
  return d - dst;
}

NOINLINE size_t run_length_encode(char *dst, const char *src, size_t n) {
  size_t i = 0, used = 0;
  while (i < n) {
    size_t start = i;
    do
      i++;
    while (i < n && src[i] == src[start] && i - start < 127);
    dst[used++] = (char)(i - start);
    dst[used++] = src[start];
  }
  return used;
}

NOINLINE void reverse(char *s, int len) {
  for (int i = 0, j = len - 1; i < j; i++, j--) {
    char c = s[i];
    s[i] = s[j];
    s[j] = c;
  }
}

int main(void) {
  static const char sample[] =
      "a \"small\" bookkeeper\r\nsaid\\ zzzz 1000 times; ";
  static const int sizes[] = {0, 1, 2, 15, 64, 129, 500};
  uint32_t h = 0;
  for (int s = 0; s < 7; s++) {
    int n = sizes[s];
    for (int i = 0; i < n; i++)
      text[i] = sample[i % (sizeof sample - 1)];
    text[n] = 0;
    h = h * 17 + (uint32_t)find(text, n, "keeper", 6);
    h ^= crc32(out, escape(out, text, text + n));
    upper_case(text);
    reverse(text, n);
    h += crc32(out, run_length_encode(out, text, n));
    hex_encode(out, (const uint8_t *)text, n);
    h += ones_complement_sum((const uint8_t *)out, n + n / 2);
  }
  return h & 0x7fffffff;
}
