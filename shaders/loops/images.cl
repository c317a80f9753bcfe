// Stencils, tiles and strided copies.

kernel void blur(global float *out, global const float *in, int width, int height, int radius) {
  for (int y = radius; y < height - radius; y++)
    for (int x = radius; x < width - radius; x++) {
      float sum = 0;
      for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
          sum += in[(y + dy) * width + x + dx];
      out[y * width + x] = sum;
    }
}

kernel void histogram(global unsigned *bins, global const unsigned char *pixels,
                      unsigned long count) {
  for (int bin = 0; bin < 256; bin++)
    bins[bin] = bin;
  for (unsigned long i = 0; i < count; i++)
    bins[pixels[i]]++;
  for (int bin = 1; bin < 256; bin++)
    bins[bin] += bins[bin - 1];
}

kernel void swap_channels(global unsigned char *pixels, int bytes) {
  for (int at = 0; at < bytes; at += 4) {
    unsigned char red = pixels[at];
    pixels[at] = pixels[at + 2];
    pixels[at + 2] = red;
  }
}

kernel void copy_strided(global float *out, global const float *in, int first, int count,
                         int stride) {
  for (int i = first; i < count; i += stride)
    out[i] = in[i] * 2;
}

kernel void reduce(global float *parts, unsigned own, unsigned size) {
  for (unsigned rest = size / 2; rest > 0; rest >>= 1)
    if (own < rest)
      parts[own] += parts[own + rest];
}

kernel void escape(global int *out, float cx, float cy, int limit) {
  float x = 0, y = 0;
  int steps = 0;
  while (steps < limit && x * x + y * y <= 4) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    steps++;
  }
  *out = steps;
}

kernel void march(global float *out, global const float *field, float near, float far) {
  float light = 1;
  for (float t = near; t < far && light > 0.01f; t += 0.125f)
    light *= field[(int)t];
  *out = light;
}
