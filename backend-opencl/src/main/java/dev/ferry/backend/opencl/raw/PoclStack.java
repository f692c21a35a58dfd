package dev.ferry.backend.opencl.raw;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.HashMap;
import java.util.Map;

/**
 * Measures the stack that an item of a kernel takes on PoCL, which reports 1024 bytes for every
 * kernel. PoCL keeps each program's bitcode in a file, and the LLVM that it has loaded reads that.
 */
public final class PoclStack {
  private static final long MAX_PATH_BYTES = 8192;

  private final CFunctions llvm;
  private final long layout;
  private final Map<Long, Long> measured = new HashMap<>();

  private PoclStack(CFunctions llvm, long module) {
    this.llvm = llvm;
    layout = llvm.call("LLVMGetModuleDataLayout", module);
  }

  /**
   * Returns a bound on the bytes of a kernel's variables, or 0 if this PoCL does not show them.
   * {@code program} has been built for one device.
   */
  public static long itemBytes(long program, String kernel) {
    for (String file : AddressSpace.read().files(Libraries.POCL)) {
      try (Arena arena = Arena.ofConfined()) {
        CFunctions pocl = new CFunctions(SymbolLookup.libraryLookup(file, arena));
        if (pocl.has("pocl_cache_program_bc_path") && pocl.has("LLVMParseBitcodeInContext2")) {
          long path = arena.allocate(MAX_PATH_BYTES).address();
          pocl.call("pocl_cache_program_bc_path", path, program, 0);
          return read(pocl, path, arena.allocateFrom(kernel).address(), arena);
        }
      } catch (IllegalArgumentException _) {
        // The library's file has been replaced since it was loaded.
      }
    }
    return 0;
  }

  private static long read(CFunctions llvm, long path, long kernel, Arena arena) {
    MemorySegment result = arena.allocate(JAVA_LONG);
    MemorySegment message = arena.allocate(JAVA_LONG);
    long context = llvm.call("LLVMContextCreate");
    try {
      // Left to itself, LLVM prints its warnings and exits on an error.
      llvm.call("LLVMContextSetDiagnosticHandler", context, CFunctions.doNothing(), 0);
      String open = "LLVMCreateMemoryBufferWithContentsOfFile";
      if ((int) llvm.call(open, path, result.address(), message.address()) != 0) {
        return 0;
      }
      long buffer = result.get(JAVA_LONG, 0);
      llvm.call("LLVMParseBitcodeInContext2", context, buffer, result.address());
      llvm.call("LLVMDisposeMemoryBuffer", buffer);
      long module = result.get(JAVA_LONG, 0);
      return module == 0
          ? 0
          : new PoclStack(llvm, module).function(llvm.call("LLVMGetNamedFunction", module, kernel));
    } finally {
      llvm.call("LLVMDisposeMessage", message.get(JAVA_LONG, 0));
      llvm.call("LLVMContextDispose", context);
    }
  }

  /** Each call counts, because inlining may give each its own copy of the callee's variables. */
  private long function(long function) {
    Long known = measured.putIfAbsent(function, 0L);
    if (known != null || function == 0) {
      return known == null ? 0 : known;
    }
    long bytes = 0;
    for (long block = llvm.call("LLVMGetFirstBasicBlock", function);
        block != 0;
        block = llvm.call("LLVMGetNextBasicBlock", block)) {
      for (long instruction = llvm.call("LLVMGetFirstInstruction", block);
          instruction != 0;
          instruction = llvm.call("LLVMGetNextInstruction", instruction)) {
        bytes = sum(bytes, instruction(instruction));
      }
    }
    measured.put(function, bytes);
    return bytes;
  }

  private long instruction(long instruction) {
    if (llvm.call("LLVMIsAAllocaInst", instruction) != 0) {
      return llvm.call("LLVMABISizeOfType", layout, llvm.call("LLVMGetAllocatedType", instruction));
    }
    return llvm.call("LLVMIsACallInst", instruction) == 0
        ? 0
        : function(llvm.call("LLVMIsAFunction", llvm.call("LLVMGetCalledValue", instruction)));
  }

  private static long sum(long a, long b) {
    return a + b < 0 ? Long.MAX_VALUE : a + b;
  }
}
