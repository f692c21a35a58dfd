package dev.ferry.interchange;

import static dev.ferry.interchange.BadFileException.quote;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableBiMap;
import com.google.common.primitives.ImmutableLongArray;
import com.google.common.primitives.Longs;
import dev.ferry.DataType;
import dev.ferry.Layout;
import dev.ferry.NdArray;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What comes before the elements in a {@code .npy} file: a magic string, a version, a length, and a
 * Python dict of that length.
 *
 * @param byteSize the size of all four
 */
record NpyHeader(Encoding encoding, int byteSize) {
  static final String MAGIC = "\u0093NUMPY";
  private static final int ALIGNMENT = 64;
  private static final int MAX_DICT_BYTES = 1 << 20;
  private static final Set<String> KEYS = Set.of("descr", "fortran_order", "shape");
  private static final ImmutableBiMap<String, DataType<?>> TYPES =
      ImmutableBiMap.<String, DataType<?>>builder()
          .put("b1", DataType.BOOL)
          .put("i1", DataType.INT8)
          .put("i2", DataType.INT16)
          .put("i4", DataType.INT32)
          .put("i8", DataType.INT64)
          .put("u1", DataType.UINT8)
          .put("u2", DataType.UINT16)
          .put("u4", DataType.UINT32)
          .put("u8", DataType.UINT64)
          .put("f2", DataType.FLOAT16)
          .put("f4", DataType.FLOAT32)
          .put("f8", DataType.FLOAT64)
          .put("c8", DataType.COMPLEX64)
          .put("c16", DataType.COMPLEX128)
          .buildOrThrow();

  /** Reads the header, and no byte after it. */
  static NpyHeader read(InputStream in) throws IOException {
    checkMagic(new String(in.readNBytes(MAGIC.length()), ISO_8859_1));
    byte[] version = take(in, 2);
    if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
      throw new BadFileException(
          "the format has version %s.%s, and Ferry reads 1.0, 2.0 and 3.0"
              .formatted(Byte.toUnsignedInt(version[0]), Byte.toUnsignedInt(version[1])));
    }
    int lengthBytes = version[0] == 1 ? Short.BYTES : Integer.BYTES;
    long length =
        ByteBuffer.allocate(Long.BYTES).order(LITTLE_ENDIAN).put(take(in, lengthBytes)).getLong(0);
    if (length > MAX_DICT_BYTES) {
      throw new BadFileException(
          "the header says that it has %s bytes, which no array of numbers needs"
              .formatted(length));
    }
    String dict = new String(take(in, (int) length), version[0] == 3 ? UTF_8 : ISO_8859_1);
    return new NpyHeader(parse(dict), MAGIC.length() + 2 + lengthBytes + (int) length);
  }

  /** Returns whether {@code start} is how a {@code .npy} file begins. */
  static boolean isMagic(byte[] start) {
    return new String(start, ISO_8859_1).startsWith(MAGIC);
  }

  private static void checkMagic(String start) throws BadFileException {
    if (start.isEmpty()) {
      throw new BadFileException("it is empty");
    } else if (start.startsWith("PK")) {
      throw new BadFileException("it is a zip archive, not a .npy file. Use Npz.read.");
    } else if (start.startsWith("\u0080")) {
      throw new BadFileException("it is a Python pickle, not a .npy file. Save it by numpy.save.");
    } else if (!MAGIC.startsWith(start)) {
      throw new BadFileException("it is not a .npy file, since it starts with " + quote(start));
    }
  }

  private static byte[] take(InputStream in, int count) throws IOException {
    byte[] bytes = in.readNBytes(count);
    if (bytes.length < count) {
      throw new BadFileException("it ends inside the header, so it is truncated");
    }
    return bytes;
  }

  private static Encoding parse(String text) throws BadFileException {
    if (!(PythonLiteral.parse(text) instanceof Map<?, ?> dict
        && dict.keySet().equals(KEYS)
        && dict.get("fortran_order") instanceof Boolean isFortran
        && dict.get("shape") instanceof List<?> shape
        && shape.stream().allMatch(Long.class::isInstance))) {
      throw new BadFileException(
          "the header needs just a descr, a fortran_order that is True or False, and a shape of"
              + " integers, but it is "
              + quote(text.strip()));
    }
    if (!(dict.get("descr") instanceof String descr)) {
      throw new BadFileException(
          "the array is structured, and Ferry's hold numbers. Save each field as an array.");
    }
    ByteOrder order =
        descr.startsWith(">")
            ? BIG_ENDIAN
            : descr.startsWith("<") ? LITTLE_ENDIAN : ByteOrder.nativeOrder();
    return Encoding.checked(
        type(descr),
        order,
        isFortran ? Layout.COLUMN_MAJOR : Layout.ROW_MAJOR,
        ImmutableLongArray.copyOf(shape.stream().mapToLong(Long.class::cast)));
  }

  private static DataType<?> type(String descr) throws BadFileException {
    String code = descr.replaceFirst("^[<>|=]", "");
    DataType<?> type = TYPES.get(code.equals("?") ? "b1" : code);
    if (type != null) {
      return type;
    }
    String problem =
        switch (code.replaceFirst("\\[.*", "")) {
          case "f12", "f16", "c24", "c32" ->
              "long doubles, whose bits differ by machine. Save astype('float64') or 'complex128'.";
          case "M8", "m8" -> "dates or durations. Save view('int64').";
          case String other when other.matches("O\\d*") ->
              "pickled Python objects, which Ferry never loads. Save an array of numbers.";
          case String other when other.matches("[SUa]\\d+") -> "text, and Ferry's hold numbers.";
          case String other when other.matches("V\\d+") ->
              "raw bytes of no known type. Save view('uint8'), or use safetensors for bfloat16.";
          default -> "a type that Ferry does not know.";
        };
    throw new BadFileException("the array has dtype " + quote(descr) + ": it holds " + problem);
  }

  /** Returns how {@code array} is saved: like NumPy, in Fortran order if it lies only that way. */
  static Encoding encodingOf(NdArray<?> array) {
    if (!TYPES.containsValue(array.type())) {
      throw new IllegalArgumentException(
          "'%s' is %s, which NumPy does not have. Convert it to FLOAT32, or use Safetensors."
              .formatted(array.name(), array.type()));
    }
    boolean isFortran =
        array.isContiguous(Layout.COLUMN_MAJOR) && !array.isContiguous(Layout.ROW_MAJOR);
    return Encoding.of(array, isFortran ? Layout.COLUMN_MAJOR : Layout.ROW_MAJOR);
  }

  /** Returns the header, in version 1.0, for an encoding from {@link #encodingOf}. */
  static ByteBuffer format(Encoding encoding) {
    String dict =
        "{'descr': '%s%s', 'fortran_order': %s, 'shape': (%s%s), }"
            .formatted(
                encoding.type().byteSize() == 1 ? "|" : "<",
                TYPES.inverse().get(encoding.type()),
                encoding.layout() == Layout.COLUMN_MAJOR ? "True" : "False",
                Longs.join(", ", encoding.extents().toArray()),
                encoding.extents().length() == 1 ? "," : "");
    int before = MAGIC.length() + 2 + Short.BYTES;
    dict += " ".repeat(Math.floorMod(-(before + dict.length() + 1), ALIGNMENT)) + "\n";
    return ByteBuffer.allocate(before + dict.length())
        .order(LITTLE_ENDIAN)
        .put(MAGIC.getBytes(ISO_8859_1))
        .put(new byte[] {1, 0})
        .putShort((short) dict.length())
        .put(dict.getBytes(ISO_8859_1))
        .flip();
  }
}
