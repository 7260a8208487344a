/* The header of gemmtune 1.0.0, as it was released. Never edit it. */
/* libgemmtune: runs a tuning database's fastest GEMM kernel on your own OpenCL queue and buffers.
 * Every function may be called from several threads at once, except gemmtune_close. */
#ifndef GEMMTUNE_GEMMTUNE_H
#define GEMMTUNE_GEMMTUNE_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(modernize-use-using): this is C. */

typedef enum {
  GEMMTUNE_OK = 0,
  GEMMTUNE_BAD_ARGUMENT = 1, /* Also a problem that no kernel can run on the device. */
  GEMMTUNE_BAD_DATABASE = 2,
  GEMMTUNE_OPENCL_ERROR = 3,
  GEMMTUNE_INTERNAL_ERROR = 4
} gemmtune_status;

/* The values of these two are those of CBLAS. */
typedef enum { GEMMTUNE_ROW_MAJOR = 101, GEMMTUNE_COL_MAJOR = 102 } gemmtune_layout;
typedef enum { GEMMTUNE_NO_TRANS = 111, GEMMTUNE_TRANS = 112 } gemmtune_transpose;

typedef enum { GEMMTUNE_FP32, GEMMTUNE_FP64, GEMMTUNE_FP16, GEMMTUNE_BF16, GEMMTUNE_TF32 } gemmtune_precision;
typedef enum { GEMMTUNE_TUNED, GEMMTUNE_NEAREST, GEMMTUNE_BUILT_IN } gemmtune_origin;

/* C = alpha op(A) op(B) + beta C, `batch` times over matrices that follow each other in memory. */
typedef struct {
  gemmtune_precision precision;
  gemmtune_layout layout;
  gemmtune_transpose trans_a, trans_b;
  size_t m, n, k;
  double alpha, beta;
  size_t lda, ldb, ldc; /* 0 stands for the least value. */
  size_t batch;         /* 0 stands for 1. */
} gemmtune_problem;

/* The strings last until gemmtune_close. */
typedef struct {
  const char* variant;
  const char* parameters;
  const char* reason;
  gemmtune_origin origin;
  int stale;       /* It was measured with another driver, or its source has changed since. */
  int precompiled; /* Its program came from a binary of `gemmtune precompile`. */
  double time_ms;  /* As tuned; 0 unless the origin is GEMMTUNE_TUNED. */
} gemmtune_choice;

typedef struct gemmtune_library gemmtune_library;

/* Reads the database once. With NULL for it, the built-in defaults are used. `binaries` is the folder that
 * `gemmtune precompile` wrote; NULL stands for the database's path with ".binaries" after it. */
gemmtune_status gemmtune_open(const char* database, const char* binaries, gemmtune_library** library);

void gemmtune_close(gemmtune_library* library);

/* Enqueues the product after the events of the wait list, and does not wait for it. Offsets count elements. Unless
 * `event` is NULL, it gets an event that completes with the whole call, which the caller must release. */
gemmtune_status gemmtune_gemm(gemmtune_library* library, const gemmtune_problem* problem, cl_mem a, size_t offset_a,
                              cl_mem b, size_t offset_b, cl_mem c, size_t offset_c, cl_command_queue queue,
                              cl_uint wait_count, const cl_event* wait_list, cl_event* event);

/* The same for one product in fp32 or fp64, with the arguments in the order of BLAS. */
gemmtune_status gemmtune_sgemm(gemmtune_library* library, gemmtune_layout layout, gemmtune_transpose trans_a,
                               gemmtune_transpose trans_b, size_t m, size_t n, size_t k, float alpha, cl_mem a,
                               size_t offset_a, size_t lda, cl_mem b, size_t offset_b, size_t ldb, float beta, cl_mem c,
                               size_t offset_c, size_t ldc, cl_command_queue queue, cl_event* event);
gemmtune_status gemmtune_dgemm(gemmtune_library* library, gemmtune_layout layout, gemmtune_transpose trans_a,
                               gemmtune_transpose trans_b, size_t m, size_t n, size_t k, double alpha, cl_mem a,
                               size_t offset_a, size_t lda, cl_mem b, size_t offset_b, size_t ldb, double beta,
                               cl_mem c, size_t offset_c, size_t ldc, cl_command_queue queue, cl_event* event);

/* Says what gemmtune_gemm runs for the problem, and why. It builds that kernel if no call has yet. */
gemmtune_status gemmtune_explain(gemmtune_library* library, const gemmtune_problem* problem, cl_command_queue queue,
                                 gemmtune_choice* choice);

/* The library holds a reference to each queue that it has seen, and scratch memory for it. This gives both up. */
void gemmtune_forget_queue(gemmtune_library* library, cl_command_queue queue);

/* Why this thread's last failed call failed. */
const char* gemmtune_error(void);

/* NOLINTEND(modernize-use-using) */
#ifdef __cplusplus
}
#endif
#endif
