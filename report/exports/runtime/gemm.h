/* Chooses a kernel for a call, has it built and checked, and enqueues it. */
#ifndef GT3_GEMM_H
#define GT3_GEMM_H

#include "report/exports/runtime/check.h"
#include "report/exports/runtime/placement.h"

/* What a check found. It holds for the calls of its kind that its probe reaches. */
typedef struct gt3_verdict {
  struct gt3_verdict* next;
  const gt3_kernel* kernel;
  uint64_t kind;
  gt3_reach reach;
  cl_int error;
} gt3_verdict;

/* The programs and the scratch memory of one queue. */
typedef struct {
  const gt3_export* exported; /* NULL unless they are open. */
  gt3_workspace space;
  int model;
  int is_pocl;
  gt3_driver driver;
  int builds, checks; /* How many there have been. */
  char* source;
  gt3_plan* plan;        /* That of the call at hand. */
  gt3_program* programs; /* The newest first. */
  gt3_verdict* verdicts;
} gt3_kernels;

/* The device's place among the models, or -1. If there is only one, its kernels are used on any device. */
static inline int gt3_model_of(const gt3_export* exported, cl_device_id device) {
  char name[1024];
  if (exported->model_count == 1) return 0;
  if (clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL) != CL_SUCCESS) return -1;
  for (size_t end = strlen(name); end > 0 && name[end - 1] == ' '; --end) name[end - 1] = 0;
  for (int i = 0; i < exported->model_count; ++i) {
    if (strcmp(name + strspn(name, " "), exported->models[i].name) == 0) return i;
  }
  return -1;
}

static inline int gt3_is_pocl(cl_device_id device) {
  cl_platform_id platform = NULL;
  char name[64];
  return clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL) == CL_SUCCESS &&
         clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL) == CL_SUCCESS &&
         strcmp(name, "Portable Computing Language") == 0;
}

static inline cl_int gt3_read_driver(cl_device_id device, gt3_driver* driver) {
  char text[1024];
  GT3_TRY(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof text, text, NULL));
  driver->version = (double)strtol(text, NULL, 10);
  GT3_TRY(clGetDeviceInfo(device, CL_DEVICE_VENDOR, sizeof text, text, NULL));
  driver->loop_limit = strstr(text, "Mesa") != NULL ? 65535 : 0; /* That vendor's device is llvmpipe. */
  return CL_SUCCESS;
}

static inline cl_int gt3_open(gt3_kernels* kernels, const gt3_export* exported, cl_command_queue queue,
                              const char* source) {
  cl_command_queue_properties properties = 0;
  memset(kernels, 0, sizeof *kernels);
  if (source == NULL) return CL_INVALID_VALUE;
  GT3_TRY(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) return CL_INVALID_QUEUE_PROPERTIES;
  GT3_TRY(gt3_open_workspace(&kernels->space, queue, exported->capacity));
  GT3_TRY(gt3_read_driver(kernels->space.device, &kernels->driver));
  kernels->is_pocl = gt3_is_pocl(kernels->space.device);
  kernels->model = gt3_model_of(exported, kernels->space.device);
  if (kernels->model < 0) return CL_INVALID_DEVICE;
  kernels->source = (char*)malloc(strlen(source) + 1);
  kernels->plan = (gt3_plan*)calloc(1, sizeof(gt3_plan));
  if (kernels->source == NULL || kernels->plan == NULL) return CL_OUT_OF_HOST_MEMORY;
  memcpy(kernels->source, source, strlen(source) + 1);
  GT3_TRY(gt3_allocate_plan(kernels->plan, exported->capacity));
  kernels->exported = exported;
  return CL_SUCCESS;
}

static inline void gt3_close(gt3_kernels* kernels) {
  while (kernels->programs != NULL) {
    gt3_program* built = kernels->programs;
    kernels->programs = built->next;
    gt3_free_program(built, kernels->plan->capacity.launches);
  }
  while (kernels->verdicts != NULL) {
    gt3_verdict* verdict = kernels->verdicts;
    kernels->verdicts = verdict->next;
    free(verdict);
  }
  gt3_close_workspace(&kernels->space);
  if (kernels->plan != NULL) gt3_free_plan(kernels->plan);
  free(kernels->plan);
  free(kernels->source);
  memset(kernels, 0, sizeof *kernels);
}

/* The preferred kernel has turn 0, and the device's others follow in their order. NULL after the last. */
static inline const gt3_kernel* gt3_kernel_in_turn(const gt3_kernels* kernels, const gt3_facts* f, int turn) {
  const gt3_model* model = &kernels->exported->models[kernels->model];
  const int preferred = kernels->exported->preferred(kernels->model, f), other = model->first + turn - 1;
  if (turn >= model->count) return NULL;
  return &kernels->exported->kernels[turn == 0 ? preferred : other + (other >= preferred)];
}

/* Whether the kernel can run the call. If so, this writes the plan. With an alpha of 0, A and B are not read, so the
 * facts become those of a product of zeros, with as short a K as the kernel takes. */
static inline int gt3_plan_call(const gt3_kernels* kernels, const gt3_kernel* kernel, gt3_facts* f) {
  const double longest = f->k;
  if (f->alpha != 0) return gt3_make_plan(kernels->plan, kernel, f);
  gt3_set_factor(f, GT3_ALPHA, 1, 0);
  for (f->k = kernels->exported->precision.formats[GT3_B].block;; f->k = gt3_min(2 * f->k, longest)) {
    for (int i = GT3_A; i <= GT3_B; ++i) gt3_pack(f, i, gt3_layout_of(f, i).length);
    if (gt3_make_plan(kernels->plan, kernel, f)) return 1;
    if (f->k == longest) return 0;
  }
}

/* These two look for what is known about the plan at hand, and give NULL if nothing is. */

static inline gt3_program* gt3_known_program(const gt3_kernels* kernels, const gt3_kernel* kernel) {
  const uint64_t defines = gt3_hash_defines(kernels->plan);
  gt3_program* built = kernels->programs;
  while (built != NULL && (built->kernel != kernel || built->defines != defines)) built = built->next;
  return built;
}

static inline const gt3_verdict* gt3_known_verdict(const gt3_kernels* kernels, const gt3_kernel* kernel,
                                                   const gt3_facts* f) {
  const uint64_t kind = gt3_kind(kernels->plan, f, kernels->is_pocl);
  const gt3_verdict* one = kernels->verdicts;
  while (one != NULL && (one->kernel != kernel || one->kind != kind || !gt3_reaches(&one->reach, *f))) one = one->next;
  return one;
}

static inline int gt3_choose(const gt3_kernels* kernels, const gt3_call* call) {
  const gt3_kernel* kernel = NULL;
  gt3_facts given;
  if (kernels->exported == NULL || !gt3_read_call(&kernels->exported->precision, kernels->driver, call, &given))
    return -1;
  for (int turn = 0; (kernel = gt3_kernel_in_turn(kernels, &given, turn)) != NULL; ++turn) {
    gt3_facts f = given;
    if (!gt3_plan_call(kernels, kernel, &f)) continue;
    const gt3_program* built = gt3_known_program(kernels, kernel);
    const gt3_verdict* verdict = gt3_known_verdict(kernels, kernel, &f);
    if ((built == NULL || built->error == CL_SUCCESS) && (verdict == NULL || verdict->error == CL_SUCCESS))
      return (int)(kernel - kernels->exported->kernels);
  }
  return -1;
}

/* Checks the program for calls like this one, and remembers the result unless memory was short. */
static inline cl_int gt3_judge(gt3_kernels* kernels, const gt3_program* built, const gt3_facts* f) {
  const uint64_t kind = gt3_kind(kernels->plan, f, kernels->is_pocl);
  cl_int error = CL_SUCCESS;
  gt3_search search;
  memset(&search, 0, sizeof search);
  search.precision = &kernels->exported->precision, search.kernel = built->kernel;
  search.plan = kernels->plan, search.call = *f;
  /* Once PoCL has compiled for a wide grid, it runs narrow ones with that code too. So both probes try the code that
   * the call will run, and nothing is compiled twice. */
  if (kind != gt3_kind(kernels->plan, f, 0)) {
    const gt3_probe wide = gt3_find_wide_probe(search);
    error = gt3_check(&kernels->space, &search, built, &wide.facts);
  }
  const gt3_probe probe = gt3_find_probe(search);
  if (error == CL_SUCCESS) error = gt3_check(&kernels->space, &search, built, &probe.facts);
  ++kernels->checks;
  gt3_describe(kernels->plan, built->kernel, f);
  if (error == CL_OUT_OF_HOST_MEMORY || error == CL_MEM_OBJECT_ALLOCATION_FAILURE) return error;
  gt3_verdict* verdict = (gt3_verdict*)malloc(sizeof *verdict);
  if (verdict == NULL) return CL_OUT_OF_HOST_MEMORY;
  verdict->next = kernels->verdicts, kernels->verdicts = verdict;
  verdict->kernel = built->kernel, verdict->kind = kind, verdict->reach = probe.reach, verdict->error = error;
  return error;
}

/* Gives the plan a program that has passed the check, and its scratch memory. */
static inline cl_int gt3_prepare(gt3_kernels* kernels, const gt3_kernel* kernel, const gt3_facts* f,
                                 const gt3_program** ready) {
  gt3_program* built = gt3_known_program(kernels, kernel);
  if (built == NULL) {
    built = (gt3_program*)calloc(1, sizeof *built);
    if (built == NULL) return CL_OUT_OF_HOST_MEMORY;
    built->next = kernels->programs, kernels->programs = built, ++kernels->builds;
    built->kernel = kernel, built->defines = gt3_hash_defines(kernels->plan);
    built->error = gt3_build(built, kernels->plan, kernels->space.context, kernels->space.device, kernels->source);
  }
  GT3_TRY(gt3_make_functions(built, kernels->plan));
  const gt3_verdict* verdict = gt3_known_verdict(kernels, kernel, f);
  GT3_TRY(verdict != NULL ? verdict->error : gt3_judge(kernels, built, f));
  *ready = built;
  return gt3_equip(&kernels->space, kernels->plan, kernel, f);
}

/* NVIDIA's driver hangs or faults if a fill reaches a buffer's pattern number 2^31, so the rest is copied. */
static inline cl_int gt3_clear(cl_command_queue queue, cl_mem buffer, size_t bytes) {
  const unsigned char zero = 0;
  const size_t filled = bytes < 2000000000 ? bytes : 2000000000;
  GT3_TRY(clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, filled, 0, NULL, NULL));
  for (size_t done = filled; done < bytes; done += filled) {
    const size_t piece = bytes - done < filled ? bytes - done : filled;
    GT3_TRY(clEnqueueCopyBuffer(queue, buffer, buffer, 0, done, piece, 0, NULL, NULL));
  }
  return CL_SUCCESS;
}

/* Enqueues the copies and the launches. Release the handles even if this fails. */
static inline cl_int gt3_run(gt3_kernels* kernels, const gt3_program* built, const gt3_call* call, const gt3_facts* f,
                             const gt3_operand operands[GT3_OPERANDS], cl_mem handles[GT3_OPERANDS]) {
  cl_command_queue queue = kernels->space.queue;
  if (call->wait_count > 0) GT3_TRY(clEnqueueBarrierWithWaitList(queue, call->wait_count, call->wait_list, NULL));
  for (int i = 0; i < gt3_operand_count(f); ++i) {
    const gt3_operand* one = &operands[i];
    const gt3_layout layout = gt3_layout_of(f, i);
    const size_t bytes = (size_t)gt3_bytes(one->format, gt3_padded_extent(layout));
    GT3_TRY(gt3_handle(&kernels->space, one, i, bytes, &handles[i]));
    if (one->buffer == NULL) GT3_TRY(gt3_clear(queue, handles[i], bytes));
    if (one->is_copied && (i != GT3_C || f->beta != 0)) GT3_TRY(gt3_copy(queue, one, handles[i], layout, 0));
  }
  if (!operands[GT3_C].is_copied) return gt3_enqueue(&kernels->space, kernels->plan, built, handles, call->event);
  GT3_TRY(gt3_enqueue(&kernels->space, kernels->plan, built, handles, NULL));
  GT3_TRY(gt3_copy(queue, &operands[GT3_C], handles[GT3_C], gt3_layout_of(f, GT3_C), 1));
  return call->event != NULL ? clEnqueueMarkerWithWaitList(queue, 0, NULL, call->event) : CL_SUCCESS;
}

static inline cl_int gt3_gemm(gt3_kernels* kernels, const gt3_call* call) {
  /* Copies are tight, unless no kernel can run the call without aligned lines. */
  const double line_alignments[] = {1, 256};
  gt3_operand operands[GT3_OPERANDS];
  gt3_facts given;
  cl_int error = CL_INVALID_VALUE;
  if (kernels->exported == NULL) return CL_INVALID_COMMAND_QUEUE;
  if (!gt3_read_call(&kernels->exported->precision, kernels->driver, call, &given)) return CL_INVALID_VALUE;
  GT3_TRY(gt3_place(operands, &kernels->exported->precision, call, &given, kernels->space.alignment));
  for (int round = 0; round < 2 && error == CL_INVALID_VALUE; ++round) {
    const gt3_facts seen = gt3_with_copies(given, operands, line_alignments[round]);
    const gt3_kernel* kernel = NULL;
    for (int turn = 0; (kernel = gt3_kernel_in_turn(kernels, &seen, turn)) != NULL; ++turn) {
      const gt3_program* built = NULL;
      cl_mem handles[GT3_OPERANDS] = {NULL, NULL, NULL, NULL};
      gt3_facts f = seen;
      if (!gt3_plan_call(kernels, kernel, &f)) continue;
      error = gt3_prepare(kernels, kernel, &f, &built);
      if (error != CL_SUCCESS) continue;
      error = gt3_run(kernels, built, call, &f, operands, handles);
      for (int i = 0; i < GT3_OPERANDS; ++i) gt3_release(handles[i]);
      return error;
    }
  }
  return error;
}

#endif
