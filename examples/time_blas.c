/* Times the host's sgemm_ on a square product. It knows nothing of gemmtune: run it alone, and then as
 * `gemmtune exec -- time_blas`. Usage: time_blas SIZE SECONDS. It prints the median of the second half. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void sgemm_(const char* trans_a, const char* trans_b, const int* m, const int* n, const int* k, const float* alpha,
            const float* a, const int* lda, const float* b, const int* ldb, const float* beta, float* c,
            const int* ldc);

static double seconds_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int compare(const void* first, const void* second) {
  return (*(const double*)first > *(const double*)second) - (*(const double*)first < *(const double*)second);
}

int main(int count, char** words) {
  const int size = count == 3 ? atoi(words[1]) : 0;
  const size_t elements = (size_t)size * (size_t)size;
  float* a = size > 0 ? calloc(3 * elements, sizeof *a) : NULL;
  if (a == NULL) return fputs("usage: time_blas SIZE SECONDS\n", stderr), 2;
  for (size_t i = 0; i < 2 * elements; ++i) a[i] = (float)rand() / (float)RAND_MAX - 0.5F;

  const float one = 1, zero = 0;
  const int calls_per_reading = size < 100 ? 1000 : 1;
  enum { kLeastReadings = 3, kMostReadings = 1 << 16 };
  static double readings[kMostReadings];
  size_t taken = 0;
  for (int half = 0; half < 2; ++half) {
    const double end = seconds_now() + atof(words[2]) / 2;
    taken = 0;
    do {
      const double start = seconds_now();
      for (int call = 0; call < calls_per_reading; ++call)
        sgemm_("N", "N", &size, &size, &size, &one, a, &size, a + elements, &size, &zero, a + 2 * elements, &size);
      readings[taken++] = (seconds_now() - start) / calls_per_reading;
    } while (taken < kLeastReadings || (seconds_now() < end && taken < kMostReadings));
  }
  qsort(readings, taken, sizeof *readings, compare);
  printf("later calls: %.6g ms\n", 1e3 * readings[taken / 2]);
  free(a);
}
