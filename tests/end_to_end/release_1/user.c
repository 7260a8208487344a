/* A program that uses every function and struct of release 1. It expects gemmtune.db to have 2 x 2 x 3 in fp64 with a
 * transposed B. */
#include <gemmtune/gemmtune.h>
#include <stdio.h>
#include <stdlib.h>

static void check(gemmtune_status status) {
  if (status == GEMMTUNE_OK) return;
  fprintf(stderr, "%s\n", gemmtune_error());
  exit(1);
}

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  double doubles[] = {1, 2, 3, 4, 5, 6};
  float floats[] = {1, 2, 3, 4, 5, 6};
  cl_mem a64 = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof doubles, doubles, NULL);
  cl_mem a32 = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof floats, floats, NULL);
  cl_mem c = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof doubles, NULL, NULL);

  gemmtune_library* library = NULL;
  check(gemmtune_open("gemmtune.db", NULL, &library));
  gemmtune_problem problem = {GEMMTUNE_FP64, GEMMTUNE_ROW_MAJOR, GEMMTUNE_NO_TRANS, GEMMTUNE_TRANS, 2, 2, 3, 1};
  /* The guard shows if the library writes past the struct that this program knows. */
  struct {
    gemmtune_choice choice;
    size_t guard;
  } answer = {.guard = 7};
  check(gemmtune_explain(library, &problem, queue, &answer.choice));
  printf("%s: tuned %d, stale %d, precompiled %d, timed %d, guard %zu\n", answer.choice.variant,
         answer.choice.origin == GEMMTUNE_TUNED, answer.choice.stale, answer.choice.precompiled,
         answer.choice.time_ms > 0, answer.guard);

  /* A times its transpose, and then that again on top. */
  check(gemmtune_gemm(library, &problem, a64, 0, a64, 0, c, 0, queue, 0, NULL, NULL));
  check(gemmtune_dgemm(library, GEMMTUNE_ROW_MAJOR, GEMMTUNE_NO_TRANS, GEMMTUNE_TRANS, 2, 2, 3, 1, a64, 0, 3, a64, 0, 3,
                       1, c, 0, 2, queue, NULL));
  clEnqueueReadBuffer(queue, c, CL_TRUE, 0, 4 * sizeof *doubles, doubles, 0, NULL, NULL);
  printf("%g %g %g %g\n", doubles[0], doubles[1], doubles[2], doubles[3]);

  check(gemmtune_sgemm(library, GEMMTUNE_COL_MAJOR, GEMMTUNE_TRANS, GEMMTUNE_NO_TRANS, 2, 2, 3, 1, a32, 0, 3, a32, 0, 3,
                       0, c, 0, 2, queue, NULL));
  clEnqueueReadBuffer(queue, c, CL_TRUE, 0, 4 * sizeof *floats, floats, 0, NULL, NULL);
  printf("%g %g %g %g\n", floats[0], floats[1], floats[2], floats[3]);

  gemmtune_forget_queue(library, queue);
  gemmtune_close(library);
  return 0;
}
