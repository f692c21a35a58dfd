package dev.ferry.interchange;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.Access;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.UndeclaredThrowableException;

/** A {@link DlTensor} with the function that frees it, in one of DLPack's two structs. */
record ManagedTensor(Form form, MemorySegment struct) {
  static final FunctionDescriptor DELETER = FunctionDescriptor.ofVoid(ADDRESS);

  private static final MethodHandle CALL_DELETER = Linker.nativeLinker().downcallHandle(DELETER);
  private static final int MAJOR = 1;
  private static final int MINOR = 1;
  private static final long READ_ONLY = 1;

  /** The two structs. Nothing in them tells one from the other. */
  @SuppressWarnings("ImmutableEnumChecker") // A layout is immutable.
  enum Form {
    /** {@code DLManagedTensorVersioned}. */
    VERSIONED(
        JAVA_INT.withName("major"),
        JAVA_INT.withName("minor"),
        ADDRESS.withName("manager_ctx"),
        ADDRESS.withName("deleter"),
        JAVA_LONG.withName("flags"),
        DlTensor.LAYOUT.withName("dl_tensor")),
    /** {@code DLManagedTensor}. */
    UNVERSIONED(
        DlTensor.LAYOUT.withName("dl_tensor"),
        ADDRESS.withName("manager_ctx"),
        ADDRESS.withName("deleter"));

    private final StructLayout layout;

    Form(MemoryLayout... fields) {
      layout = MemoryLayout.structLayout(fields);
    }

    /** Returns the struct at {@code pointer}, in a segment that any thread may use at any time. */
    ManagedTensor at(MemorySegment pointer) {
      if (!pointer.isNative() || pointer.address() == 0) {
        throw new IllegalArgumentException(
            "A DLPack tensor is the address of a native struct, but this is "
                + (pointer.isNative() ? "NULL" : "on the Java heap"));
      }
      if (!pointer.scope().isAlive()) {
        throw new IllegalStateException("The arena of this DLPack tensor is closed");
      }
      if (pointer.byteSize() != 0 && pointer.byteSize() < layout.byteSize()) {
        throw new IllegalArgumentException(
            "This DLPack struct has %s bytes, but the segment has %s. Is it of the other version?"
                .formatted(layout.byteSize(), pointer.byteSize()));
      }
      return new ManagedTensor(
          this, MemorySegment.ofAddress(pointer.address()).reinterpret(layout.byteSize()));
    }

    /** Returns a new struct whose tensor is still to be set. */
    ManagedTensor allocate(Arena arena, Access access, MemorySegment deleter) {
      MemorySegment struct = arena.allocate(layout);
      struct.set(ADDRESS, offset("deleter"), deleter);
      if (this == VERSIONED) {
        struct.set(JAVA_INT, offset("major"), MAJOR);
        struct.set(JAVA_INT, offset("minor"), MINOR);
        struct.set(JAVA_LONG, offset("flags"), access == Access.READ_ONLY ? READ_ONLY : 0);
      }
      return new ManagedTensor(this, struct);
    }

    private long offset(String field) {
      return layout.byteOffset(groupElement(field));
    }
  }

  /** Returns the tensor. Another major version may keep only the deleter in its place. */
  DlTensor tensor() {
    if (form == Form.VERSIONED && struct.get(JAVA_INT, form.offset("major")) != MAJOR) {
      throw new IllegalArgumentException(
          "The tensor is DLPack %s.%s, and Ferry reads %s.x. If it has no version, use adoptUnversioned."
              .formatted(unsigned("major"), unsigned("minor"), MAJOR));
    }
    return new DlTensor(struct.asSlice(form.offset("dl_tensor"), DlTensor.LAYOUT));
  }

  private String unsigned(String field) {
    return Integer.toUnsignedString(struct.get(JAVA_INT, form.offset(field)));
  }

  Access access() {
    return form == Form.VERSIONED && (struct.get(JAVA_LONG, form.offset("flags")) & READ_ONLY) != 0
        ? Access.READ_ONLY
        : Access.READ_WRITE;
  }

  /** Calls the deleter, which a producer with nothing to free may leave null. */
  void delete() {
    MemorySegment deleter = struct.get(ADDRESS, form.offset("deleter"));
    if (deleter.address() != 0) {
      try {
        CALL_DELETER.invokeExact(deleter, struct);
      } catch (Throwable e) {
        throw new UndeclaredThrowableException(e);
      }
    }
  }
}
