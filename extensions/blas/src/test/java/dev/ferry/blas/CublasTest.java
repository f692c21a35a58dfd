package dev.ferry.blas;

import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.blas.Fixtures.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Stream;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The life of cuBLAS's handles. Only the stand-in can count them, or fail when it is told to. */
class CublasTest {
  private static final int ALLOC_FAILED = 3;
  private static final int EXECUTION_FAILED = 13;

  private Device device;
  private Blas blas;
  private DeviceArray<Double> pair;

  @BeforeEach
  void open() {
    device = Fixtures.open("cuda");
    blas = Fixtures.library(device);
    pair = device.allocate(FLOAT64, 2, 1, 1);
    pair.set(0, 0, 0, 1.0);
  }

  @AfterEach
  void close() {
    if (pair != null) {
      pair.close();
    }
    if (device != null) {
      device.close();
    }
  }

  private void needStandIn() {
    assumeTrue(CublasStandIn.isNeededBy(device.info()), "It steers the stand-in for cuBLAS");
    List.of("created", "destroyed", "stream_changes").forEach(name -> CublasStandIn.set(name, 0));
  }

  private void addOne(Blas by, Stream stream) {
    by.gemm(stream, 1.0, pair.select(0, 0), pair.select(0, 0), 1.0, pair.select(0, 1));
  }

  @Test
  void eachStreamKeepsOneHandleUntilTheDeviceCloses() {
    needStandIn();
    for (int round = 0; round < 5; round++) {
      addOne(Blas.of(device), device.computeStream());
      addOne(Blas.of(device), device.uploadStream());
    }
    assertEquals(10, pair.get(1, 0, 0));
    assertEquals(2, CublasStandIn.get("created"));
    assertEquals(0, CublasStandIn.get("stream_changes"));
    assertEquals(0, CublasStandIn.get("slow_products"));
    assertEquals(0, CublasStandIn.get("destroyed"));
    close();
    assertEquals(2, CublasStandIn.get("destroyed"));
  }

  @Test
  void streamsThatComeAndGoKeepTheirOrder() {
    for (int round = 0; round < 3; round++) {
      List<Stream> streams = IntStream.range(0, 20).mapToObj(_ -> device.newStream("s")).toList();
      streams.forEach(stream -> addOne(blas, stream));
      streams.forEach(Stream::close);
      device.synchronize();
    }
    assertEquals(60, pair.get(1, 0, 0));
  }

  @Test
  void streamsThatComeAndGoDoNotPileUpHandles() {
    needStandIn();
    streamsThatComeAndGoKeepTheirOrder();
    assertEquals(16, CublasStandIn.get("created"));
    close();
    assertEquals(16, CublasStandIn.get("destroyed"));
  }

  @Test
  void aShortageEmptiesThePoolAndTriesOnceMore() {
    needStandIn();
    device.allocate(FLOAT64, 1 << 20).close();
    device.synchronize();
    long held = device.memory().reservedBytes();
    CublasStandIn.set("shortages", 1);
    addOne(blas, device.computeStream());
    assertTrue(device.memory().reservedBytes() < held);
    CublasStandIn.set("next_status", ALLOC_FAILED);
    addOne(blas, device.computeStream());
    CublasStandIn.set("shortages", 2);
    assertRefused(
        DeviceOutOfMemoryException.class,
        "cublasCreate failed with CUBLAS_STATUS_ALLOC_FAILED",
        () -> addOne(blas, device.uploadStream()));
    addOne(blas, device.uploadStream());
    assertEquals(3, pair.get(1, 0, 0));
  }

  @Test
  void aFailureIsNamedAndKeepsTheHandle() {
    needStandIn();
    CublasStandIn.set("next_status", EXECUTION_FAILED);
    assertRefused(
        DeviceException.class,
        "gemm failed with CUBLAS_STATUS_EXECUTION_FAILED",
        () -> addOne(blas, device.computeStream()));
    addOne(blas, device.computeStream());
    assertEquals(1, pair.get(1, 0, 0));
    assertEquals(1, CublasStandIn.get("created"));
  }

  @Test
  void aVersionThatCannotRunIsRefused() {
    needStandIn();
    try {
      CublasStandIn.set("version", 120901);
      assertEquals("cuBLAS 12.9.1", Blas.of(device).name());
      CublasStandIn.set("version", 140000);
      assertRefused(
          IllegalArgumentException.class,
          "where cuBLAS 14.0.0 is too new for a CUDA 13 driver",
          () -> Blas.of(device));
      CublasStandIn.set("version", 110800);
      assertRefused(IllegalArgumentException.class, "older than version 12", () -> Blas.of(device));
    } finally {
      CublasStandIn.set("version", 130100);
    }
  }
}
