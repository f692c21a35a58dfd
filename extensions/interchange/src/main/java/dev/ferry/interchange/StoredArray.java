package dev.ferry.interchange;

import dev.ferry.Access;
import dev.ferry.DeviceArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.io.IOException;

/** An array in an open file, whose header has been checked against the room that it has there. */
interface StoredArray {
  Encoding encoding();

  /** Copies the elements to {@code target}, which the encoding describes. */
  void copyTo(Stream stream, NdArray<?> target) throws IOException;

  /** Makes sure that the elements exist, where the size of the file is no proof of that. */
  default void prove() throws IOException {}

  /** Returns a new array with the elements. If that fails, no array is left open. */
  default DeviceArray<?> load(Stream stream, String name) throws IOException {
    Encoding encoding = encoding();
    // What is larger is refused at once, by the allocation.
    if (encoding.byteSize() <= stream.device().info().maxAllocationBytes()) {
      prove();
    }
    DeviceArray<?> array =
        stream.device().allocate(encoding.type(), encoding.layout(), encoding.extents().toArray());
    try {
      copyTo(stream, array.named(name));
      return array;
    } catch (Throwable e) {
      array.close();
      throw e;
    }
  }

  /** Throws unless {@code target} can take the elements. {@code where} names them. */
  default void checkTarget(NdArray<?> target, String where) {
    if (!encoding().describes(target)) {
      throw new IllegalArgumentException(
          "%s holds %s, but the target '%s' is %s"
              .formatted(
                  where, encoding(), target.name(), Encoding.of(target, encoding().layout())));
    }
    if (target.access() == Access.READ_ONLY) {
      throw new IllegalArgumentException(
          "%s cannot be read into '%s', which is READ_ONLY".formatted(where, target.name()));
    }
  }
}
