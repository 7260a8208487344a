/* Multiplies two small matrices on the first OpenCL device. Usage: multiply_c [DATABASE] */
#include <gemmtune/gemmtune.h>
#include <stdio.h>

int main(int argc, char** argv) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
    fputs("no OpenCL device\n", stderr);
    return 1;
  }
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);

  /* A is 2 x 3 and B is 3 x 2. They share a buffer. */
  float inputs[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  float result[4];
  cl_mem ab = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof inputs, inputs, NULL);
  cl_mem c = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof result, NULL, NULL);

  gemmtune_library* library = NULL;
  if (gemmtune_open(argc > 1 ? argv[1] : NULL, NULL, &library) != GEMMTUNE_OK ||
      gemmtune_sgemm(library, GEMMTUNE_ROW_MAJOR, GEMMTUNE_NO_TRANS, GEMMTUNE_NO_TRANS, 2, 2, 3, 1, ab, 0, 3, ab, 6, 2,
                     0, c, 0, 2, queue, NULL) != GEMMTUNE_OK) {
    fprintf(stderr, "%s\n", gemmtune_error());
    return 1;
  }
  clEnqueueReadBuffer(queue, c, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL);
  printf("%g %g\n%g %g\n", result[0], result[1], result[2], result[3]);

  gemmtune_close(library);
  clReleaseMemObject(ab);
  clReleaseMemObject(c);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
