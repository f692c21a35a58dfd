package dev.ferry.backend.opencl.raw;

import static dev.ferry.backend.opencl.raw.CFunctions.LIBC;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The word through which one loaded 64-bit ELF library calls a function of another. Changing it
 * redirects that library's calls, and nobody else's.
 */
final class Import {
  private static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private static final int RTLD_LAZY_NOLOAD = 0x1 | 0x4;
  private static final int RTLD_DI_LINKMAP = 2;
  private static final int PROT_READ = 1;
  private static final int PROT_WRITE = 2;

  private static final long DT_PLTRELSZ = 2;
  private static final long DT_STRTAB = 5;
  private static final long DT_SYMTAB = 6;
  private static final long DT_RELA = 7;
  private static final long DT_RELASZ = 8;
  private static final long DT_JMPREL = 23;
  private static final long DT_RELACOUNT = 0x6ffffff9;

  /** The size of an {@code Elf64_Rela}, and of an {@code Elf64_Sym}. */
  private static final long ENTRY_BYTES = 24;

  private final long slot;
  private final long original;
  private final boolean writable;

  private Import(long slot, boolean writable) {
    this.slot = slot;
    this.writable = writable;
    original = word(slot);
  }

  /** Returns the imports of {@code function} by the loaded libraries whose file names match. */
  static List<Import> find(String fileNamePattern, String function) {
    AddressSpace space = AddressSpace.read();
    List<Import> imports = new ArrayList<>();
    for (String file : space.files(fileNamePattern)) {
      long slot = slot(file, function);
      if (slot != 0) {
        imports.add(new Import(slot, space.isWritable(slot)));
      }
    }
    return imports;
  }

  /** Sends the library's calls to a function of the C library. */
  void redirect(String function) {
    write(LIBC.address(function));
  }

  /** Makes the library's calls do nothing, and return 0. */
  void disable() {
    write(CFunctions.doNothing());
  }

  void restore() {
    write(original);
  }

  private void write(long target) {
    synchronized (Import.class) {
      if (writable || protect(PROT_READ | PROT_WRITE)) {
        MEMORY.set(JAVA_LONG, slot, target);
        if (!writable) {
          protect(PROT_READ);
        }
      }
    }
  }

  private boolean protect(int access) {
    long pageBytes = (int) LIBC.call("getpagesize");
    return (int) LIBC.call("mprotect", slot & -pageBytes, pageBytes, access) == 0;
  }

  /** Returns 0 if the library does not import the function. It stays loaded from here on. */
  private static long slot(String file, String function) {
    try (Arena arena = Arena.ofConfined()) {
      long library = LIBC.call("dlopen", arena.allocateFrom(file).address(), RTLD_LAZY_NOLOAD);
      long linkMap = arena.allocate(JAVA_LONG).address();
      return library == 0 || (int) LIBC.call("dlinfo", library, RTLD_DI_LINKMAP, linkMap) != 0
          ? 0
          : new Tables(word(linkMap)).slot(function);
    }
  }

  private static long word(long address) {
    return MEMORY.get(JAVA_LONG, address);
  }

  /** A library's dynamic section. */
  private static final class Tables {
    private final long base;
    private final Map<Long, Long> values = new HashMap<>();

    Tables(long linkMap) {
      base = word(linkMap);
      for (long entry = word(linkMap + 16); word(entry) != 0; entry += 16) {
        values.put(word(entry), word(entry + 8));
      }
    }

    long slot(String function) {
      long slot = search(address(DT_JMPREL), 0, value(DT_PLTRELSZ), function);
      // A library built with -fno-plt has it among the other relocations, after those with no name.
      return slot != 0
          ? slot
          : search(address(DT_RELA), value(DT_RELACOUNT) * ENTRY_BYTES, value(DT_RELASZ), function);
    }

    private long search(long table, long from, long to, String function) {
      long symbols = address(DT_SYMTAB);
      long names = address(DT_STRTAB);
      for (long entry = table + from; entry < table + to; entry += ENTRY_BYTES) {
        long symbol = symbols + (word(entry + 8) >>> 32) * ENTRY_BYTES;
        if (MEMORY.getString(names + MEMORY.get(JAVA_INT, symbol)).equals(function)) {
          return base + word(entry);
        }
      }
      return 0;
    }

    private long value(long tag) {
      return values.getOrDefault(tag, 0L);
    }

    /** Some loaders have added the base already. */
    private long address(long tag) {
      return value(tag) < base ? base + value(tag) : value(tag);
    }
  }
}
