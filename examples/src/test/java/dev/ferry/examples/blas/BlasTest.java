package dev.ferry.examples.blas;

import static dev.ferry.Capability.INTEROP;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.Layout.COLUMN_MAJOR;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.examples.Backends;
import dev.ferry.tck.runner.Required;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class BlasTest {
  @TempDir Path folder;
  private Device device;
  private Stream stream;
  private Blas blas;

  private void open(String backend) throws Exception {
    DeviceInfo info = Backends.first(backend, INTEROP);
    try {
      blas = CublasStandIn.isNeededBy(info) ? CublasStandIn.build(folder).blas() : Blas.of(info);
    } catch (UnsupportedOperationException e) {
      Required.failOrSkip(backend, e.getMessage());
    }
    device = Ferry.open(backend + ":0");
    stream = device.computeStream();
  }

  @AfterEach
  void close() {
    if (device != null) {
      device.close();
    }
  }

  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void axpyOnAMillionFloatsIsExact(String backend) throws Exception {
    open(backend);
    int length = 1_000_000;
    float[] xs = new float[length];
    float[] expected = new float[length];
    for (int i = 0; i < length; i++) {
      xs[i] = 4 * (i + 1);
      expected[i] = 8 * (i + 1) + 3;
    }
    try (DeviceArray<Float> x = device.copyOf(HostArray.of(xs));
        DeviceArray<Float> y = device.allocate(FLOAT32, length)) {
      device.uploadStream().fill(y, 3f);
      blas.axpy(stream, 2, x, y);
      assertArrayEquals(expected, download(y));
    }
  }

  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void packedMatricesGiveWhatJavaGivesAndKeepTheirNeighbours(String backend) throws Exception {
    open(backend);
    float[] input = MatrixProduct.input();
    assertArrayEquals(MatrixProduct.inJava(input), MatrixProduct.onDevice(device, blas, input));
  }

  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void blocksAndRowsOfALargerMatrixWork(String backend) throws Exception {
    open(backend);
    float[] cells = Arrays.copyOf(MatrixProduct.input(), 11 * 12);
    try (DeviceArray<Float> storage = device.copyOf(HostArray.of(cells))) {
      DeviceArray<Float> matrix = storage.reshape(COLUMN_MAJOR, 11, 12);
      blas.gemm(
          stream,
          matrix.slice(0, 1, 4).slice(1, 0, 5),
          matrix.slice(0, 5, 10).slice(1, 3, 5),
          matrix.slice(0, 2, 5).slice(1, 8, 12, 2));
      blas.axpy(
          stream, -3, matrix.select(0, 0).slice(0, 0, 4), matrix.select(1, 7).slice(0, 1, 9, 2));

      for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 2; column++) {
          float sum = 0;
          for (int k = 0; k < 5; k++) {
            sum += cells[1 + row + 11 * k] * cells[5 + k + 11 * (3 + column)];
          }
          cells[2 + row + 11 * (8 + 2 * column)] = sum;
        }
      }
      for (int k = 0; k < 4; k++) {
        cells[1 + 2 * k + 11 * 7] -= 3 * cells[11 * k];
      }
      assertArrayEquals(cells, download(storage));
    }
  }

  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void anEmptySumIsZero(String backend) throws Exception {
    open(backend);
    try (DeviceArray<Float> storage = device.copyOf(HostArray.of(new float[] {7, 7, 7}))) {
      DeviceArray<Float> empty = storage.subBuffer(3, 0);
      blas.axpy(stream, 2, empty, empty);
      blas.gemm(
          stream,
          empty.reshape(COLUMN_MAJOR, 2, 0),
          empty.reshape(COLUMN_MAJOR, 0, 1),
          storage.subBuffer(0, 2).reshape(COLUMN_MAJOR, 2, 1));
      assertArrayEquals(new float[] {0, 0, 7}, download(storage));
    }
  }

  @Test
  void shapesThatWouldOverrunAreRefused() throws Exception {
    open("cpu");
    try (DeviceArray<Float> a = device.allocate(FLOAT32, COLUMN_MAJOR, 2, 3).named("a")) {
      assertRefused("[2, 3] times [2, 3] does not give [2, 3]", () -> blas.gemm(stream, a, a, a));
      assertRefused(
          "gemm needs column-major matrices, which 'a' [3, 2] is not",
          () -> blas.gemm(stream, a, a.transpose(), a));
      assertRefused(
          "axpy needs two vectors of one length, not [3] and [2]",
          () -> blas.axpy(stream, 1, a.select(0, 0), a.select(1, 0)));
    }
  }

  @Test
  void aMissingLibraryIsNamed() {
    Exception refusal =
        assertThrows(
            UnsupportedOperationException.class,
            () -> NativeLibrary.load("nothing", "libferry-absent.so.1"));
    assertEquals("libferry-absent.so.1 was not found. Install nothing.", refusal.getMessage());
  }

  @Test
  void oneCublasHandleServesEveryStreamAndEndsWithTheDevice() throws Throwable {
    assumeTrue(
        CublasStandIn.isNeededBy(Backends.first("cuda", INTEROP)),
        "Only the stand-in counts handles");
    CublasStandIn library = CublasStandIn.build(folder);
    device = Ferry.open("cuda:0");
    try (DeviceArray<Float> pair = device.copyOf(HostArray.of(new float[] {1, 10}))) {
      library.blas().axpy(device.computeStream(), 2, pair.subBuffer(0, 1), pair.subBuffer(1, 1));
      library.blas().axpy(device.uploadStream(), 3, pair.subBuffer(1, 1), pair.subBuffer(0, 1));
      assertArrayEquals(new float[] {37, 12}, download(pair));
    }
    assertEquals(1, library.count("handlesCreated"));
    assertEquals(0, library.count("handlesDestroyed"));
    device.close();
    assertEquals(1, library.count("handlesDestroyed"));
  }

  private float[] download(DeviceArray<Float> array) {
    float[] values = new float[Math.toIntExact(array.length())];
    device.downloadStream().copy(array, HostArray.of(values));
    return values;
  }

  private static void assertRefused(String message, Executable call) {
    assertEquals(message, assertThrows(IllegalArgumentException.class, call).getMessage());
  }
}
