// Initialisation, and what the devices say about themselves.
#include "stand_in.h"

static int visible[MAX_DEVICES];
static int count;

// As in CUDA, the list ends at its first entry that is no device.
static void list_visible_devices(void) {
  const char *list = getenv("CUDA_VISIBLE_DEVICES");
  if (!list) list = "0,1,2,3,4,5,6,7";
  while (count < MAX_DEVICES) {
    char *end;
    long device = strtol(list, &end, 10);
    if (end == list || device < 0 || device >= knob.DEVICES) return;
    visible[count++] = (int)device;
    list = *end == ',' ? end + 1 : "";
  }
}

CUresult cuInit(unsigned flags) {
  LOCK();
  REQUIRE(flags == 0, INVALID_VALUE, "the flags are %u", flags);
  TRY((CUresult)knob.INIT_STATUS);
  if (count == 0) list_visible_devices();
  return count ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult check_initialized(void) {
  REQUIRE(count > 0, NOT_INITIALIZED, "cuInit has not succeeded");
  return CUDA_SUCCESS;
}

CUresult check_device(CUdevice device) {
  TRY(check_initialized());
  REQUIRE(device >= 0 && device < count, INVALID_DEVICE, "there is no device %d", device);
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
  *version = (int)knob.DRIVER_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *result) {
  LOCK();
  TRY(check_initialized());
  *result = count;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  LOCK();
  TRY(check_device(ordinal));
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  LOCK();
  TRY(check_device(device));
  snprintf(name, size, "CUDA stand-in %d%s", visible[device],
           knob.IDLE ? ", an idle driver that does nothing" : ", not a GPU");
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
  LOCK();
  TRY(check_device(device));
  *bytes = knob.MEMORY;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  LOCK();
  TRY(check_device(device));
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_MAX_PITCH: *value = MAX_PITCH; break;
  // Few enough that a launch of a million items needs its grid-stride loop.
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = 13; break;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE: *value = (int)knob.COMPUTE_MODE; break;
  case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING: *value = 1; break;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = knob.COMPUTE_CAPABILITY / 10; break;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = knob.COMPUTE_CAPABILITY % 10; break;
  default: return refuse(CUDA_ERROR_INVALID_VALUE, "attribute %d is not modelled", attribute);
  }
  return CUDA_SUCCESS;
}

// NVRTC 13 asks for the driver's private cache, and crashes unless this is here to refuse.
CUresult cuGetExportTable(const void **table, __attribute__((unused)) const CUuuid *id) {
  *table = NULL;
  return CUDA_ERROR_NOT_FOUND;
}
