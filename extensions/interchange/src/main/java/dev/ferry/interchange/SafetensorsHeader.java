package dev.ferry.interchange;

import static dev.ferry.interchange.BadFileException.quote;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableBiMap;
import com.google.common.primitives.ImmutableLongArray;
import com.google.common.primitives.Longs;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.MalformedJsonException;
import dev.ferry.DataType;
import dev.ferry.Layout;
import dev.ferry.NdArray;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The JSON at the start of a safetensors file. */
record SafetensorsHeader(Map<String, Tensor> tensors, Map<String, String> metadata) {
  /** The format's own limit. */
  static final int MAX_BYTES = 100_000_000;

  private static final String METADATA = "__metadata__";
  private static final ImmutableBiMap<String, DataType<?>> TYPES =
      ImmutableBiMap.<String, DataType<?>>builder()
          .put("BOOL", DataType.BOOL)
          .put("I8", DataType.INT8)
          .put("I16", DataType.INT16)
          .put("I32", DataType.INT32)
          .put("I64", DataType.INT64)
          .put("U8", DataType.UINT8)
          .put("U16", DataType.UINT16)
          .put("U32", DataType.UINT32)
          .put("U64", DataType.UINT64)
          .put("F16", DataType.FLOAT16)
          .put("BF16", DataType.BFLOAT16)
          .put("F32", DataType.FLOAT32)
          .put("F64", DataType.FLOAT64)
          .put("C64", DataType.COMPLEX64)
          .buildOrThrow();

  /** One array, whose bytes are {@code [begin, end)} of the data after the header. */
  record Tensor(String name, String dtype, ImmutableLongArray shape, long begin, long end) {
    Encoding encoding() throws BadFileException {
      DataType<?> type = TYPES.get(dtype);
      if (type == null) {
        throw new BadFileException(
            "the dtype is %s, and Ferry has only %s".formatted(quote(dtype), TYPES.keySet()));
      }
      Encoding encoding = Encoding.checked(type, LITTLE_ENDIAN, Layout.ROW_MAJOR, shape);
      if (encoding.byteSize() != end - begin) {
        throw encoding.wrongSize(end - begin);
      }
      return encoding;
    }
  }

  List<Tensor> inStorageOrder() {
    return tensors.values().stream()
        .sorted(comparingLong(Tensor::begin).thenComparingLong(Tensor::end))
        .toList();
  }

  /** Lists the arrays in the map's order, and stores the widest types first, which aligns all. */
  static SafetensorsHeader of(
      Map<String, ? extends NdArray<?>> arrays, Map<String, String> metadata) {
    arrays.forEach(SafetensorsHeader::check);
    metadata.keySet().forEach(Archive::checkText);
    metadata.values().forEach(Archive::checkText);
    List<Map.Entry<String, ? extends NdArray<?>>> widestFirst = new ArrayList<>(arrays.entrySet());
    widestFirst.sort(comparingInt(named -> -named.getValue().type().byteSize()));
    Map<String, Tensor> placed = new TreeMap<>();
    long end = 0;
    for (Map.Entry<String, ? extends NdArray<?>> named : widestFirst) {
      NdArray<?> array = named.getValue();
      String dtype = requireNonNull(TYPES.inverse().get(array.type()));
      ImmutableLongArray shape = ImmutableLongArray.copyOf(array.extents());
      placed.put(
          named.getKey(), new Tensor(named.getKey(), dtype, shape, end, end + array.byteSize()));
      end += array.byteSize();
    }
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    arrays.keySet().forEach(name -> tensors.put(name, requireNonNull(placed.get(name))));
    return new SafetensorsHeader(tensors, new TreeMap<>(metadata));
  }

  private static void check(String name, NdArray<?> array) {
    Archive.checkText(name);
    if (name.equals(METADATA)) {
      throw new IllegalArgumentException("No array can be called " + METADATA + " in safetensors");
    }
    if (!TYPES.containsValue(requireNonNull(array, name).type())) {
      throw new IllegalArgumentException(
          "%s is %s, which safetensors does not have. Use Npz."
              .formatted(quote(name), array.type()));
    }
  }

  /** Returns the length and the JSON, padded so that the data is aligned. */
  ByteBuffer format() {
    JsonObject root = new JsonObject();
    if (!metadata.isEmpty()) {
      JsonObject text = new JsonObject();
      metadata.forEach(text::addProperty);
      root.add(METADATA, text);
    }
    for (Tensor tensor : tensors.values()) {
      JsonObject fields = new JsonObject();
      fields.addProperty("dtype", tensor.dtype());
      fields.add("shape", toJson(tensor.shape()));
      fields.add("data_offsets", toJson(ImmutableLongArray.of(tensor.begin(), tensor.end())));
      root.add(tensor.name(), fields);
    }
    byte[] json = root.toString().getBytes(UTF_8);
    byte[] padding = " ".repeat(Math.floorMod(-json.length, Long.BYTES)).getBytes(UTF_8);
    int length = json.length + padding.length;
    if (length > MAX_BYTES) {
      throw new IllegalArgumentException(
          "The names and metadata take %s bytes, and safetensors allows %s"
              .formatted(length, MAX_BYTES));
    }
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES + length).order(LITTLE_ENDIAN);
    return bytes.putLong(length).put(json).put(padding).flip();
  }

  private static JsonArray toJson(ImmutableLongArray numbers) {
    JsonArray array = new JsonArray();
    numbers.forEach(array::add);
    return array;
  }

  /** Parses all of {@code in}, as it arrives, so that a false length costs no memory. */
  static SafetensorsHeader parse(InputStream in) throws IOException {
    JsonReader json = new JsonReader(new InputStreamReader(in, UTF_8.newDecoder()));
    json.setStrictness(Strictness.STRICT);
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    Map<String, String> metadata = new LinkedHashMap<>();
    try {
      for (Set<String> seen = beginObject(json); json.hasNext(); ) {
        String name = nextName(json, seen);
        if (name.equals(METADATA)) {
          parseMetadata(json, metadata);
        } else {
          tensors.put(name, parseTensor(json, name));
        }
      }
      json.endObject();
      expect(json, JsonToken.END_DOCUMENT);
    } catch (MalformedJsonException | EOFException | CharacterCodingException e) {
      throw malformed(json, "valid JSON in UTF-8");
    }
    return new SafetensorsHeader(tensors, Collections.unmodifiableMap(metadata));
  }

  private static void parseMetadata(JsonReader json, Map<String, String> metadata)
      throws IOException {
    if (json.peek() == JsonToken.NULL) {
      json.nextNull();
      return;
    }
    for (Set<String> seen = beginObject(json); json.hasNext(); ) {
      metadata.put(nextName(json, seen), expect(json, JsonToken.STRING).nextString());
    }
    json.endObject();
  }

  private static Tensor parseTensor(JsonReader json, String name) throws IOException {
    String dtype = null;
    ImmutableLongArray shape = null;
    ImmutableLongArray offsets = ImmutableLongArray.of();
    for (Set<String> seen = beginObject(json); json.hasNext(); ) {
      switch (nextName(json, seen)) {
        case "dtype" -> dtype = expect(json, JsonToken.STRING).nextString();
        case "shape" -> shape = parseCounts(json);
        case "data_offsets" -> offsets = parseCounts(json);
        default -> json.skipValue();
      }
    }
    json.endObject();
    if (dtype == null || shape == null || offsets.length() != 2) {
      throw malformed(json, "a dtype, a shape and two data_offsets");
    }
    return new Tensor(name, dtype, shape, offsets.get(0), offsets.get(1));
  }

  private static ImmutableLongArray parseCounts(JsonReader json) throws IOException {
    ImmutableLongArray.Builder counts = ImmutableLongArray.builder();
    expect(json, JsonToken.BEGIN_ARRAY).beginArray();
    while (json.hasNext()) {
      Long count = Longs.tryParse(expect(json, JsonToken.NUMBER).nextString());
      if (count == null || count < 0) {
        throw malformed(json, "integers from 0 to 2^63 - 1");
      }
      counts.add(count);
    }
    json.endArray();
    return counts.build();
  }

  /** Enters an object, and returns a set for {@link #nextName} to keep its names in. */
  private static Set<String> beginObject(JsonReader json) throws IOException {
    expect(json, JsonToken.BEGIN_OBJECT).beginObject();
    return new HashSet<>();
  }

  private static String nextName(JsonReader json, Set<String> seen) throws IOException {
    String name = json.nextName();
    if (!seen.add(name)) {
      throw new BadFileException("the header has the name " + quote(name) + " twice");
    }
    return name;
  }

  private static JsonReader expect(JsonReader json, JsonToken token) throws IOException {
    if (json.peek() != token) {
      throw malformed(json, token + ", not " + json.peek() + ",");
    }
    return json;
  }

  private static BadFileException malformed(JsonReader json, String needed) {
    return new BadFileException(
        "the header is malformed: it needs %s at %s".formatted(needed, quote(json.getPath())));
  }
}
