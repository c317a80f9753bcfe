// Image processing on 8-bit grey and RGB pixels.
#include <stddef.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))
#define PIXELS (72 * 48)

struct image {
  int width, height, stride;
  uint8_t *pixels;
};

static uint8_t rgb[3 * PIXELS], grey[PIXELS], work[PIXELS];
static uint32_t table[PIXELS];

NOINLINE void to_grey(uint8_t *dst, const uint8_t *src, size_t count) {
  for (const uint8_t *end = src + 3 * count; src < end; src += 3)
    *dst++ = (77 * src[0] + 150 * src[1] + 29 * src[2]) >> 8;
}

NOINLINE void blend(uint8_t *dst, const uint8_t *src, unsigned n,
                    unsigned alpha) {
  for (unsigned i = 0; i < n; i++)
    dst[i] = (src[i] * alpha + dst[i] * (255 - alpha) + 127) / 255;
}

NOINLINE void convolve(const struct image *im, uint8_t *out,
                       const int kernel[3][3]) {
  for (int y = 1; y < im->height - 1; y++)
    for (int x = 1; x < im->width - 1; x++) {
      int acc = 0;
      for (int ky = -1; ky <= 1; ky++)
        for (int kx = -1; kx <= 1; kx++)
          acc += kernel[ky + 1][kx + 1] *
                 im->pixels[(y + ky) * im->stride + x + kx];
      out[y * im->stride + x] = acc < 0 ? 0 : acc > 255 ? 255 : acc;
    }
}

NOINLINE void equalise(uint8_t *p, size_t n) {
  uint32_t hist[256] = {0};
  for (size_t i = 0; i != n; ++i)
    ++hist[p[i]];
  for (int level = 1; level < 256; ++level)
    hist[level] += hist[level - 1];
  for (size_t i = 0; i != n; ++i)
    p[i] = hist[p[i]] * 255 / n;
}

NOINLINE void integral(const uint8_t *src, uint32_t *sums, long w, long h) {
  for (long y = 0; y < h; y++) {
    uint32_t row = 0;
    for (long x = 0; x < w; x++) {
      row += src[y * w + x];
      sums[y * w + x] = row + (y ? sums[(y - 1) * w + x] : 0);
    }
  }
}

NOINLINE void flip_vertical(struct image *im) {
  for (int top = 0, bottom = im->height - 1; top < bottom; top++, bottom--) {
    uint8_t *a = im->pixels + top * im->stride;
    uint8_t *b = im->pixels + bottom * im->stride;
    for (int left = im->width; left; left--) {
      uint8_t t = *a;
      *a++ = *b;
      *b++ = t;
    }
  }
}

NOINLINE int subsample(const uint8_t *src, uint8_t *dst, int w, int h,
                       int factor) {
  int n = 0;
  for (int y = 0; y < h; y += factor)
    for (int x = 0; x < w; x += factor)
      dst[n++] = src[y * w + x];
  return n;
}

NOINLINE int last_bright_row(const struct image *im, uint8_t threshold) {
  int y;
  for (y = im->height - 1; y >= 0; y--)
    for (int x = 0; x < im->width; x++)
      if (im->pixels[y * im->stride + x] > threshold)
        goto found;
found:
  return y;
}

int main(void) {
  static const int sharpen[3][3] = {{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}};
  static const int dims[][2] = {{0, 0}, {1, 1}, {5, 3}, {17, 44}, {71, 47}};
  uint32_t sum = 0;
  for (unsigned i = 0; i < sizeof rgb; i++)
    rgb[i] = (i * i >> 3) + i * 11;
  for (int d = 0; d < 5; d++) {
    int w = dims[d][0], h = dims[d][1], n = w * h;
    struct image im = {w, h, w, grey};
    to_grey(grey, rgb, n);
    convolve(&im, work, sharpen);
    blend(grey, work, n, 96);
    flip_vertical(&im);
    sum += last_bright_row(&im, 220);
    equalise(grey, n);
    integral(grey, table, w, h);
    sum += subsample(grey, work, w, h, 1 + d % 3);
    for (int i = 0; i < n; i++)
      sum = sum * 131 + table[i] + work[i];
  }
  return sum % 2147483647;
}
