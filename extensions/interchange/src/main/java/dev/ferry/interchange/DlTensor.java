package dev.ferry.interchange;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import com.google.common.collect.ImmutableBiMap;
import com.google.common.primitives.Longs;
import dev.ferry.DataType;
import dev.ferry.NdArray;
import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.util.stream.IntStream;

/** A {@code DLTensor} of {@code dlpack.h}: where the elements are, and their type and shape. */
record DlTensor(MemorySegment struct) {
  static final StructLayout LAYOUT =
      MemoryLayout.structLayout(
          ADDRESS.withName("data"),
          JAVA_INT.withName("device_type"),
          JAVA_INT.withName("device_id"),
          JAVA_INT.withName("ndim"),
          JAVA_BYTE.withName("code"),
          JAVA_BYTE.withName("bits"),
          JAVA_SHORT.withName("lanes"),
          ADDRESS.withName("shape"),
          ADDRESS.withName("strides"),
          JAVA_LONG.withName("byte_offset"));

  private static final long DATA = offset("data");
  private static final long DEVICE_TYPE = offset("device_type");
  private static final long DEVICE_ID = offset("device_id");
  private static final long NDIM = offset("ndim");
  private static final long CODE = offset("code");
  private static final long BITS = offset("bits");
  private static final long LANES = offset("lanes");
  private static final long SHAPE = offset("shape");
  private static final long STRIDES = offset("strides");
  private static final long BYTE_OFFSET = offset("byte_offset");

  /** The kinds of number, whose ordinals are the values of {@code DLDataTypeCode}. */
  private enum Code {
    INT,
    UINT,
    FLOAT,
    OPAQUE_HANDLE,
    BFLOAT,
    COMPLEX,
    BOOL
  }

  private record Element(int code, int bits) {
    @SuppressWarnings("EnumOrdinal")
    Element(Code code, int bits) {
      this(code.ordinal(), bits);
    }
  }

  private static final ImmutableBiMap<Element, DataType<?>> TYPES =
      ImmutableBiMap.<Element, DataType<?>>builder()
          .put(new Element(Code.BOOL, 8), DataType.BOOL)
          .put(new Element(Code.INT, 8), DataType.INT8)
          .put(new Element(Code.INT, 16), DataType.INT16)
          .put(new Element(Code.INT, 32), DataType.INT32)
          .put(new Element(Code.INT, 64), DataType.INT64)
          .put(new Element(Code.UINT, 8), DataType.UINT8)
          .put(new Element(Code.UINT, 16), DataType.UINT16)
          .put(new Element(Code.UINT, 32), DataType.UINT32)
          .put(new Element(Code.UINT, 64), DataType.UINT64)
          .put(new Element(Code.FLOAT, 16), DataType.FLOAT16)
          .put(new Element(Code.BFLOAT, 16), DataType.BFLOAT16)
          .put(new Element(Code.FLOAT, 32), DataType.FLOAT32)
          .put(new Element(Code.FLOAT, 64), DataType.FLOAT64)
          .put(new Element(Code.COMPLEX, 64), DataType.COMPLEX64)
          .put(new Element(Code.COMPLEX, 128), DataType.COMPLEX128)
          .buildOrThrow();

  private static long offset(String field) {
    return LAYOUT.byteOffset(groupElement(field));
  }

  /** Sets the type and the shape to those of {@code array}, with lists from {@code arena}. */
  void describe(NdArray<?> array, Arena arena) {
    Element element = TYPES.inverse().get(array.type());
    if (element == null) {
      throw new IllegalArgumentException("DLPack has no type for " + array.type());
    }
    long[] strides = IntStream.range(0, array.rank()).mapToLong(array::stride).toArray();
    struct.set(JAVA_INT, NDIM, array.rank());
    struct.set(JAVA_BYTE, CODE, (byte) element.code());
    struct.set(JAVA_BYTE, BITS, (byte) element.bits());
    struct.set(JAVA_SHORT, LANES, (short) 1);
    struct.set(ADDRESS, SHAPE, arena.allocateFrom(JAVA_LONG, array.extents()));
    struct.set(ADDRESS, STRIDES, arena.allocateFrom(JAVA_LONG, strides));
  }

  void setDevice(DlDevice device) {
    struct.set(JAVA_INT, DEVICE_TYPE, device.type());
    struct.set(JAVA_INT, DEVICE_ID, device.id());
  }

  void setData(long data, long byteOffset) {
    struct.set(ADDRESS, DATA, MemorySegment.ofAddress(data));
    struct.set(JAVA_LONG, BYTE_OFFSET, byteOffset);
  }

  DlDevice device() {
    return new DlDevice(struct.get(JAVA_INT, DEVICE_TYPE), struct.get(JAVA_INT, DEVICE_ID));
  }

  long data() {
    return struct.get(ADDRESS, DATA).address();
  }

  long byteOffset() {
    return struct.get(JAVA_LONG, BYTE_OFFSET);
  }

  DataType<?> type() {
    int code = Byte.toUnsignedInt(struct.get(JAVA_BYTE, CODE));
    int bits = Byte.toUnsignedInt(struct.get(JAVA_BYTE, BITS));
    int lanes = Short.toUnsignedInt(struct.get(JAVA_SHORT, LANES));
    DataType<?> type = TYPES.get(new Element(code, bits));
    if (type == null || lanes != 1) {
      throw new IllegalArgumentException(
          "Ferry has no type for the tensor's dtype (code %s, %s bits, %s lanes). It has %s."
              .formatted(code, bits, lanes, TYPES.values()));
    }
    return type;
  }

  long[] extents() {
    int rank = struct.get(JAVA_INT, NDIM);
    if (rank < 0 || rank > Encoding.MAX_RANK) {
      throw new IllegalArgumentException(
          "The tensor has %s axes, and Ferry's arrays have 0 to %s"
              .formatted(rank, Encoding.MAX_RANK));
    }
    if (rank > 0 && struct.get(ADDRESS, SHAPE).address() == 0) {
      throw new IllegalArgumentException("The tensor has " + rank + " axes, but a null shape");
    }
    return longs(SHAPE, rank);
  }

  /** Returns the strides. Those that are absent, or never used, are those of a row-major array. */
  long[] strides(long[] extents) {
    boolean given = struct.get(ADDRESS, STRIDES).address() != 0 && !isEmpty(extents);
    long[] strides = given ? longs(STRIDES, extents.length) : new long[extents.length];
    long packed = 1;
    for (int axis = extents.length - 1; axis >= 0; axis--) {
      if (!given || (extents[axis] == 1 && strides[axis] < 1)) {
        strides[axis] = packed;
      }
      packed *= Math.max(extents[axis], 1);
    }
    return strides;
  }

  static boolean isEmpty(long[] extents) {
    return Longs.contains(extents, 0);
  }

  private long[] longs(long field, int count) {
    return struct.get(ADDRESS, field).reinterpret((long) count * Long.BYTES).toArray(JAVA_LONG);
  }
}
