// Modules. The image is checked as a driver would, but what runs is its source, built for the host.
#include <elf.h>

#include "stand_in.h"

// The ELF ABI version of CUDA 13's cubins, which older drivers cannot read.
#define CUDA_13_ABI 8

typedef struct {
  Object object;
  char *image;
  size_t image_size, device_bytes;
  Function *functions;
} Module;

static CUresult check_cubin(const Elf64_Ehdr *header, size_t *size) {
  bool cuda_13 = header->e_ident[EI_ABIVERSION] >= CUDA_13_ABI;
  long long target = (header->e_flags >> (cuda_13 ? 8 : 0)) & 0xFF;
  REQUIRE(!cuda_13 || knob.DRIVER_VERSION >= 13000, INVALID_IMAGE, "the cubin needs CUDA 13");
  REQUIRE(target / 10 == knob.COMPUTE_CAPABILITY / 10 && target <= knob.COMPUTE_CAPABILITY,
          NO_BINARY_FOR_GPU, "the cubin is for sm_%lld", target);
  *size = header->e_shoff;
  return CUDA_SUCCESS;
}

static CUresult check_ptx(const char *text, size_t *size) {
  const char *header = strstr(text, "\n.version ");
  int major, minor, target;
  REQUIRE(header && sscanf(header, " .version %d.%d .target sm_%d", &major, &minor, &target) == 3,
          INVALID_IMAGE, "the image is neither a cubin nor PTX");
  TRY((CUresult)knob.JIT_STATUS);
  // PTX 8.0 came with CUDA 12.0, and 9.0 with 13.0.
  REQUIRE((major + 4) * 1000 + minor * 10 <= knob.DRIVER_VERSION, UNSUPPORTED_PTX_VERSION,
          "PTX %d.%d is newer than the driver", major, minor);
  REQUIRE(target <= knob.COMPUTE_CAPABILITY, NO_BINARY_FOR_GPU, "the PTX is for sm_%d", target);
  *size = strlen(text);
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *handle, const void *image) {
  ENTER();
  size_t size = 0;
  TRY(strncmp(image, ELFMAG, SELFMAG) ? check_ptx(image, &size) : check_cubin(image, &size));
  TRY(injected_shortage());
  TRY(take_device_bytes(current_context(), knob.MODULE_BYTES));
  Module *module = add_handle(MODULE, sizeof *module);
  module->device_bytes = knob.MODULE_BYTES;
  module->image = memcpy(zeroed(size), image, size);
  module->image_size = size;
  *handle = (CUmodule)module->object.address;
  return CUDA_SUCCESS;
}

static const HostKernel *host_kernel(const char *name) {
  for (const HostKernel *kernel = built_in_kernels; kernel->name; kernel++) {
    if (!strcmp(kernel->name, name)) return kernel;
  }
  return compile_for_host(name);
}

// Drivers load a function's code only now, so this too can run out of memory.
CUresult cuModuleGetFunction(CUfunction *handle, CUmodule module_handle, const char *name) {
  const HostKernel *kernel = host_kernel(name);
  ENTER();
  Module *module;
  TRY(find_object(MODULE, module_handle, &module));
  REQUIRE(memmem(module->image, module->image_size, name, strlen(name)), NOT_FOUND,
          "the module has no function %s", name);
  REQUIRE(kernel, NOT_FOUND, "g++ could not build %s.cu from the folder FERRY_CUDA_DUMP", name);
  TRY(injected_shortage());
  Function *function = add_handle(FUNCTION, sizeof *function);
  function->module = &module->object;
  function->kernel = kernel;
  function->next = module->functions;
  module->functions = function;
  *handle = (CUfunction)function->object.address;
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule handle) {
  ENTER_TO_RELEASE();
  Module *module;
  TRY(find_object(MODULE, handle, &module));
  REQUIRE(module->object.queued_uses == 0, INVALID_VALUE, "queued work still uses the module");
  for (Function *function; (function = module->functions);) {
    module->functions = function->next;
    remove_object(&function->object);
  }
  return_device_bytes(current_context(), module->device_bytes);
  free(module->image);
  remove_object(&module->object);
  return sticky_error();
}
