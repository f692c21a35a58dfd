package dev.ferry.interchange;

import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** Each kind of file, with one array in it. */
enum Format {
  NPY,
  NPZ,
  COMPRESSED_NPZ,
  SAFETENSORS;

  boolean has(DataType<?> type) {
    return type != (this == SAFETENSORS ? DataType.COMPLEX128 : DataType.BFLOAT16);
  }

  void write(Stream stream, NdArray<?> array, Path file) throws IOException {
    switch (this) {
      case NPY -> Npy.write(stream, array, file);
      case NPZ -> Npz.write(stream, Map.of("a", array), file);
      case COMPRESSED_NPZ -> Npz.writeCompressed(stream, Map.of("a", array), file);
      case SAFETENSORS -> Safetensors.write(stream, Map.of("a", array), file);
    }
  }

  Map<String, DeviceArray<?>> readAll(Stream stream, Path file) throws IOException {
    return switch (this) {
      case NPY -> Map.of("a", Npy.read(stream, file));
      case NPZ, COMPRESSED_NPZ -> Npz.read(stream, file);
      case SAFETENSORS -> Safetensors.read(stream, file);
    };
  }

  DeviceArray<?> read(Stream stream, Path file) throws IOException {
    return readAll(stream, file).get("a");
  }

  void readInto(Stream stream, Path file, NdArray<?> target) throws IOException {
    switch (this) {
      case NPY -> Npy.readInto(stream, file, target);
      case NPZ, COMPRESSED_NPZ -> Npz.readInto(stream, file, Map.of("a", target));
      case SAFETENSORS -> Safetensors.readInto(stream, file, Map.of("a", target));
    }
  }
}
