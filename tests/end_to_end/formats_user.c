/* A program that uses the exports z (complex64) and q (q4_0), each on a product of one element. */
#include "q.h"
#include "z.h"

static cl_context context;
static cl_command_queue queue;

static const char* source_of(const char* file) {
  static char source[1 << 20];
  source[fread(source, 1, sizeof source - 1, fopen(file, "r"))] = 0;
  return source;
}

#define BUFFER(array) clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(array), array, NULL)

static void multiply_complex(void) {
  float a[] = {1, 2}, b[] = {3, 4}, c[] = {5, 6};
  z_kernels kernels;
  z_open(&kernels, queue, source_of("z.cl"));
  z_call call = z_tuned_call;
  call.a = BUFFER(a), call.b = BUFFER(b), call.c = BUFFER(c);
  const cl_int status = z_gemm(&kernels, &call);
  clEnqueueReadBuffer(queue, call.c, CL_TRUE, 0, sizeof c, c, 0, NULL, NULL);
  call.activation = z_RELU;
  printf("%d: %g%+gi, then %d\n", status, c[0], c[1], z_gemm(&kernels, &call));
  z_close(&kernels);
}

static void multiply_quantized(void) {
  /* The second block has the scale 2, and the weights 0 and 16 are 2 (3 - 8) and 2 (9 - 8). */
  float a[32] = {[0] = 1, [16] = 100}, c[] = {0};
  unsigned char b[36] = {[19] = 0x40, [20] = 0x93};
  q_kernels kernels;
  q_open(&kernels, queue, source_of("q.cl"));
  q_call call = q_tuned_call;
  call.a = BUFFER(a), call.b = BUFFER(b), call.c = BUFFER(c), call.offset_b = 32;
  const cl_int status = q_gemm(&kernels, &call);
  clEnqueueReadBuffer(queue, call.c, CL_TRUE, 0, sizeof c, c, 0, NULL, NULL);
  call.problem.k = 16;
  printf("%d: %g, then %d\n", status, c[0], q_gemm(&kernels, &call));
  q_close(&kernels);
}

int main(void) {
  cl_device_id device;
  context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL);
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  multiply_complex();
  multiply_quantized();
}
