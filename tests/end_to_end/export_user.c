/* A program that uses few.h and few.cl of an fp32 export. It prints each call's kernel and wrong elements. */
#include "few.h"

enum { kElements = 1 << 14 };

static cl_context context;
static cl_command_queue queue;
static few_kernels kernels;
static float host[4][kElements];

static void multiply_on_host(const few_call* call) {
  const few_problem p = call->problem;
#define AT(matrix, name, i, j) \
  host[matrix]                 \
      [call->offset_##name + one * call->stride_##name + (p.column_major ? j * p.ld##name + i : i * p.ld##name + j)]
  for (int one = 0; one < p.batch; ++one) {
    for (int i = 0; i < p.m; ++i) {
      for (int j = 0; j < p.n; ++j) {
        float sum = p.beta * AT(2, c, i, j);
        for (int d = 0; d < p.k; ++d) sum += p.alpha * AT(0, a, i, d) * AT(1, b, d, j);
        if (call->bias_kind != few_NO_BIAS) sum += host[3][call->offset_bias + (call->bias_kind == few_BIAS_M ? i : j)];
        AT(2, c, i, j) = call->activation == few_RELU && sum < 0 ? 0 : sum;
      }
    }
  }
}

static void try_call(const char* title, few_call call) {
  static float found[kElements];
  cl_mem buffers[4];
  for (int i = 0; i < 4 * kElements; ++i) host[i % 4][i / 4] = i % 7 - 3;
  for (int i = 0; i < 4; ++i) buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof host[i], host[i], NULL);
  call.a = buffers[0], call.b = buffers[1], call.c = buffers[2], call.bias = call.bias_kind ? buffers[3] : NULL;
  cl_event gate = clCreateUserEvent(context, NULL), done;
  call.wait_count = 1, call.wait_list = &gate, call.event = &done;
  cl_int status = few_gemm(&kernels, &call);
  if (status != CL_SUCCESS) {
    printf("%s: %d\n", title, status);
    return;
  }
  clFlush(queue);
  clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  if (status == CL_COMPLETE) printf("it did not wait\n");
  clSetUserEventStatus(gate, CL_COMPLETE);
  clEnqueueReadBuffer(queue, call.c, CL_TRUE, 0, sizeof found, found, 1, &done, NULL);
  multiply_on_host(&call);
  int wrong = 0;
  for (int i = 0; i < kElements; ++i) wrong += found[i] != host[2][i];
  printf("%s: %.5s, %d wrong\n", title, few_candidates[few_choose(&kernels, &call)], wrong);
}

static few_call product(int m, int n, int k) { return (few_call){.problem = {0, 0, 0, m, n, k, 1, k, n, n, 2, -1}}; }

int main(void) {
  static char source[1 << 20];
  if (fread(source, 1, sizeof source, fopen("few.cl", "r")) == 0) return 1;
  cl_device_id device;
  context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL);
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  if (few_open(&kernels, queue, source) != CL_SUCCESS) return 1;

  try_call("thin", product(1, 40, 40));
  try_call("wide", product(40, 40, 40));
  few_call call = product(43, 41, 37);
  try_call("another shape", call);
  call.offset_a = call.offset_b = call.offset_c = 256;
  try_call("aligned offsets", call);
  call.offset_a = 1, call.offset_b = 2, call.offset_c = 3;
  try_call("odd offsets", call);
  call.problem.batch = 3, call.problem.ldc = 130, call.strided = 1, call.stride_b = 1601, call.stride_c = 42;
  try_call("interleaved", call);
  printf("%d programs\n", kernels.builds);

  few_call fused = {.problem = {1, 0, 0, 43, 41, 37, 1, 43, 37, 43, 1, 0},
                    .bias_kind = few_BIAS_M,
                    .activation = few_RELU,
                    .offset_bias = 5};
  try_call("bias and relu", fused);
  call.stride_c = 40;
  try_call("overlap", call);
  fused.offset_bias = kElements - 42;
  try_call("past the end", fused);
  few_close(&kernels);
}
