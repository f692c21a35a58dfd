package dev.ferry.blas;

import static dev.ferry.DataType.COMPLEX128;
import static dev.ferry.DataType.COMPLEX64;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.tck.fork.Transcript;
import dev.ferry.tck.runner.Required;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Conjugates mean what they do in NumPy. */
class NumPyTest {
  private static final int SIDE = 5;

  /** Prints a, b and c, then each result in the order in which the test asks for them. */
  private static final String SCRIPT =
      """
      import numpy as np
      random = np.random.default_rng(1)
      a, b, c = random.integers(-9, 10, (3, 2, 5, 5, 2)).astype(float).view(complex)[..., 0]
      forms = [lambda x: x, np.conj, lambda x: x.swapaxes(1, 2), lambda x: x.swapaxes(1, 2).conj()]
      def show(x): print(*np.ascontiguousarray(x).view(float).ravel())
      for x in a, b, c: show(x)
      for f in forms:
        for g in forms: show((2 - 1j) * f(a) @ g(b) + 3j * c)
        show((2 - 1j) * f(a)[0] @ b[0, :, 1] + 3j * c[0, 2])
      """;

  private static List<String> lines;

  @BeforeAll
  static void askNumPy() throws Exception {
    String home = Objects.requireNonNullElse(System.getenv("PEERS_HOME"), "/opt/ferry-peers");
    Path python = Path.of(home, "bin/python");
    if (!Files.exists(python)) {
      Required.failOrSkip(
          "peers",
          "%s is absent. Install it: micromamba create -p %s -c conda-forge numpy"
              .formatted(python, home));
    }
    lines =
        Transcript.of(new ProcessBuilder(python.toString(), "-c", SCRIPT))
            .success()
            .lines()
            .toList();
  }

  @ParameterizedTest
  @FieldSource(Fixtures.BACKENDS)
  void eachLibraryAgrees(String backend) {
    Device device = Fixtures.shared(backend);
    Fixtures.needTimeToCompile(device);
    compare(device, Fixtures.library(device), COMPLEX64);
    if (Fixtures.libraryTypes(device).contains(COMPLEX128)) {
      compare(device, Fixtures.library(device), COMPLEX128);
    }
  }

  @Test
  void thePortableProductAgrees() {
    Device device = Fixtures.shared("cpu");
    compare(device, Blas.portable(device), COMPLEX128);
  }

  private static <T> void compare(Device device, Blas blas, DataType<T> type) {
    Iterator<String> next = lines.iterator();
    Stream stream = device.defaultStream();
    T alpha = Numbers.of(type, 2, -1);
    T beta = Numbers.of(type, 0, 3);
    try (DeviceArray<T> a = stream.copyOf(parse(type, next.next()).reshape(2, SIDE, SIDE));
        DeviceArray<T> b = stream.copyOf(parse(type, next.next()).reshape(2, SIDE, SIDE));
        DeviceArray<T> start = stream.copyOf(parse(type, next.next()).reshape(2, SIDE, SIDE));
        DeviceArray<T> c = stream.copyOf(start)) {
      for (int f = 0; f < 4; f++) {
        for (int g = 0; g < 4; g++) {
          stream.copy(start, c);
          blas.gemm(stream, alpha, turn(a, f), op(f), turn(b, g), op(g), beta, c);
          assertSame(parse(type, next.next()), c.reshape(c.length()), blas + ", forms " + f + g);
        }
        stream.copy(start, c);
        DeviceArray<T> y = c.select(0, 0).select(0, 2);
        blas.gemv(
            stream, alpha, turn(a, f).select(0, 0), op(f), b.select(0, 0).select(1, 1), beta, y);
        assertSame(parse(type, next.next()), y, blas + ", gemv of form " + f);
      }
    }
  }

  private static <T> DeviceArray<T> turn(DeviceArray<T> batch, int form) {
    return form < 2 ? batch : batch.permute(0, 2, 1);
  }

  private static Op op(int form) {
    return form % 2 == 0 ? Op.NONE : Op.CONJUGATE;
  }

  private static <T> HostArray<T> parse(DataType<T> type, String line) {
    String[] parts = line.split(" ", -1);
    HostArray<T> array = Operand.host(type, parts.length / 2);
    for (int i = 0; i < array.length(); i++) {
      array.set(
          i,
          Numbers.of(type, Double.parseDouble(parts[2 * i]), Double.parseDouble(parts[2 * i + 1])));
    }
    return array;
  }

  private static <T> void assertSame(HostArray<T> expected, DeviceArray<T> result, String what) {
    HostArray<T> actual = Operand.host(result.type(), result.length());
    result.device().defaultStream().copy(result, actual);
    assertEquals(expected.length(), actual.length());
    for (long i = 0; i < actual.length(); i++) {
      assertEquals(Numbers.re(expected.get(i)), Numbers.re(actual.get(i)), 0, what);
      assertEquals(Numbers.im(expected.get(i)), Numbers.im(actual.get(i)), 0, what);
    }
  }
}
