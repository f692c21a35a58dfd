import static dev.ferry.DataType.BOOL;
import static dev.ferry.DataType.FLOAT16;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.UINT64;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Ferry;
import dev.ferry.Layout;
import dev.ferry.Stream;
import dev.ferry.tck.lambda.Trial;
import org.junit.jupiter.api.function.Executable;

/** Each operation on lambdas once, for scripts/check-compatibility to run on old backends. */
final class Lambdas {
  private record Best(float value, long at) {}

  void main() {
    try (Device device = Ferry.open()) {
      Trial.compare(device, 1, Lambdas::operations);
      Stream stream = device.defaultStream();
      try (DeviceArray<Integer> x = device.allocate(INT32, 9);
          DeviceArray<Short> halves = device.allocate(FLOAT16, 9)) {
        x.set(4, 2_049);
        stream.convert(x, halves);
        assertEquals(Float.floatToFloat16(2_048), halves.get(4));
        newTypesAndRefusals(stream, x);
        assertThrows(DeviceException.class, () -> stream.sum(9, i -> 1 / x.get(i)));
        assertInstanceOf(ArithmeticException.class, device.failure().orElseThrow().getCause());
      }
      System.out.println("Lambdas run on " + device.info());
    }
  }

  private static void newTypesAndRefusals(Stream stream, DeviceArray<Integer> x) {
    Device device = stream.device();
    try (DeviceArray<Long> wide = device.allocate(UINT64, 2);
        DeviceArray<Boolean> flags = device.allocate(BOOL, 2)) {
      stream.forEach(2, i -> wide.set(i, (long) -x.get(i + 3)));
      stream.forEach(2, i -> flags.set(i, wide.get(i) != 0));
      assertEquals("[18446744073709549567]", wide.subBuffer(1, 1).preview());
      assertEquals("[false  true]", flags.preview());
    }
    Executable adoption = () -> device.adopt(1L << 20, () -> {}, INT32, Layout.ROW_MAJOR, 1);
    assertTrue(
        assertThrows(UnsupportedOperationException.class, adoption).getMessage().contains("ADOPT"));
  }

  private static void operations(Trial trial) {
    Stream stream = trial.stream();
    DeviceArray<Float> x = trial.noise(FLOAT32, 37, 61).transpose();
    DeviceArray<Float> y = trial.noise(FLOAT32, 61, 75).slice(1, 1, 75, 2);
    DeviceArray<Integer> bins = trial.noise(INT32, 16);
    stream.forEach(
        61,
        37,
        (i, j) -> {
          y.set(i, j, x.get(i, j) / y.get(i, j) + (float) Math.sqrt(x.get(i, j)));
          bins.atomicAdd(x.get(i, j).intValue() & 15, 1);
        });
    trial.result(
        "The best",
        stream.reduce(
            61, i -> new Best(y.get(i, 3), i), new Best(0, -1), (p, q) -> q.value() > p.value() ? q : p));
    trial.result("The sum", stream.sum(16, i -> bins.get(i)));
    stream.scan(16, i -> bins.get(i), (p, q) -> 3 * p - q, trial.noise(INT32, 16));
  }
}
