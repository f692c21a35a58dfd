/* A consumer and a producer of DLPack tensors. The compiler is given the real dlpack.h. */
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *name;
  int value;
} Name;

static const Name CODES[] = {{"int", kDLInt},         {"uint", kDLUInt},
                             {"float", kDLFloat},     {"bfloat", kDLBfloat},
                             {"complex", kDLComplex}, {"bool", kDLBool},
                             {"e4m3", kDLFloat8_e4m3}, {NULL, -1}};
static const Name DEVICES[] = {{"cpu", kDLCPU},       {"cuda", kDLCUDA}, {"cudahost", kDLCUDAHost},
                               {"opencl", kDLOpenCL}, {"rocm", kDLROCM}, {NULL, -1}};

static const char *name_of(const Name *names, int value) {
  while (names->name && names->value != value) names++;
  return names->name ? names->name : "unknown";
}

static int value_of(const Name *names, const char *name) {
  while (names->name && strcmp(names->name, name)) names++;
  return names->value;
}

static const char *print(const char *prefix, const DLTensor *t) {
  static char text[1000];
  char *end = text;
  end += sprintf(end, "%s%s:%d %s%dx%d", prefix, name_of(DEVICES, t->device.device_type),
                 t->device.device_id, name_of(CODES, t->dtype.code), t->dtype.bits, t->dtype.lanes);
  for (int i = 0; i < t->ndim; i++) {
    end += sprintf(end, " %" PRId64 "/%" PRId64, t->shape[i], t->strides[i]);
  }
  sprintf(end, " at %" PRIuPTR "+%" PRIu64, (uintptr_t)t->data, t->byte_offset);
  return text;
}

const char *describe(const DLManagedTensorVersioned *t) {
  if (t->version.major != DLPACK_MAJOR_VERSION) return "another version";
  if (t->flags == DLPACK_FLAG_BITMASK_READ_ONLY) return print("read-only ", &t->dl_tensor);
  return print(t->flags ? "other flags " : "", &t->dl_tensor);
}

const char *describe_unversioned(const DLManagedTensor *t) { return print("", &t->dl_tensor); }

static void *call_deleter(void *tensor) {
  ((DLManagedTensorVersioned *)tensor)->deleter(tensor);
  return NULL;
}

/* Calls the deleter on a thread that the JVM has never seen. */
int64_t delete_on_new_thread(DLManagedTensorVersioned *t) {
  pthread_t thread;
  return pthread_create(&thread, NULL, call_deleter, t) || pthread_join(thread, NULL);
}

int64_t delete_unversioned(DLManagedTensor *t) {
  t->deleter(t);
  return 0;
}

typedef struct {
  DLManagedTensorVersioned versioned;
  DLManagedTensor unversioned;
  int64_t shape[16], strides[16];
  atomic_int deletions;
} Product;

/* A product is never freed, so that a test can count its deletions. */
static void count(DLManagedTensorVersioned *t) { ((Product *)t->manager_ctx)->deletions++; }
static void count_unversioned(DLManagedTensor *t) { ((Product *)t->manager_ctx)->deletions++; }

int64_t deletions(Product *p) { return p->deletions; }
DLManagedTensor *unversioned(Product *p) { return &p->unversioned; }

static int parse_list(char *text, int64_t *values) {
  int n = 0;
  for (; *text; text += *text == ',') values[n++] = strtoll(text, &text, 10);
  return n;
}

/* Settings such as "shape=2,3 strides=1,2" change what is otherwise one int32 on the CPU. */
Product *produce(void *data, char *settings) {
  Product *p = calloc(1, sizeof *p);
  p->versioned = (DLManagedTensorVersioned){
      .version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
      .manager_ctx = p,
      .deleter = count,
      .dl_tensor = {.data = data, .device = {kDLCPU, 0}, .dtype = {kDLInt, 32, 1}}};
  DLTensor *t = &p->versioned.dl_tensor;
  for (char *key = strtok(settings, " ="); key; key = strtok(NULL, " =")) {
    char *value = strtok(NULL, " ");
    if (!strcmp(key, "shape")) t->ndim = parse_list(value, t->shape = p->shape);
    else if (!strcmp(key, "strides")) parse_list(value, t->strides = p->strides);
    else if (!strcmp(key, "ndim")) t->ndim = atoi(value);
    else if (!strcmp(key, "offset")) t->byte_offset = atoll(value);
    else if (!strcmp(key, "device")) t->device.device_type = value_of(DEVICES, value);
    else if (!strcmp(key, "id")) t->device.device_id = atoi(value);
    else if (!strcmp(key, "code")) t->dtype.code = value_of(CODES, value);
    else if (!strcmp(key, "bits")) t->dtype.bits = atoi(value);
    else if (!strcmp(key, "lanes")) t->dtype.lanes = atoi(value);
    else if (!strcmp(key, "major")) p->versioned.version.major = atoi(value);
    else if (!strcmp(key, "deleter")) p->versioned.deleter = NULL;
    else if (!strcmp(key, "data")) t->data = NULL;
    else if (!strcmp(value, "read-only")) p->versioned.flags |= DLPACK_FLAG_BITMASK_READ_ONLY;
    else if (!strcmp(value, "copied")) p->versioned.flags |= DLPACK_FLAG_BITMASK_IS_COPIED;
    else return NULL;
  }
  p->unversioned = (DLManagedTensor){*t, p, count_unversioned};
  return p;
}
