package dev.ferry.blas;

import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.blas.Fixtures.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Capability;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import dev.ferry.NativeScope;
import dev.ferry.blas.spi.BlasProvider;
import dev.ferry.blas.spi.Gemm;
import dev.ferry.blas.spi.Gemv;
import dev.ferry.blas.spi.Library;
import dev.ferry.tck.fork.Jvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which library a device gets, and what is said when it gets none. */
class DiscoveryTest {
  @TempDir Path folder;

  /** A third party's provider, whose library declines every call. */
  public static final class Shy implements BlasProvider, Library {
    @Override
    public String backend() {
      return "cpu";
    }

    @Override
    public Library load(DeviceInfo device) {
      return this;
    }

    @Override
    public String name() {
      return "Shy";
    }

    @Override
    public <T> boolean gemm(NativeScope scope, Gemm<T> call) {
      System.out.println("asked for " + call.m() + " rows");
      return false;
    }

    @Override
    public <T> boolean gemv(NativeScope scope, Gemv<T> call) {
      return false;
    }

    public static void main(String[] arguments) {
      try (Device device = Ferry.open("cpu");
          DeviceArray<Double> both = device.allocate(FLOAT64, 2, 6, 6)) {
        DeviceArray<Double> gappy = both.slice(1, 0, 6, 2).slice(2, 0, 6, 2);
        device.defaultStream().fill(both, 2.0);
        Blas blas = Blas.of(device);
        DeviceArray<Double> a = gappy.select(0, 0);
        blas.gemm(device.defaultStream(), 1.0, a, a, 1.0, gappy.select(0, 1));
        System.out.println(blas.name() + " " + both.get(1, 4, 4));
      }
    }
  }

  @Test
  void anotherJarsProviderComesFirstAndMayDecline() throws Exception {
    Path services = Files.createDirectories(folder.resolve("META-INF/services"));
    Files.writeString(services.resolve(BlasProvider.class.getName()), Shy.class.getName());
    String output =
        Jvm.fresh().classPath(path -> path.add(folder.toString())).run(Shy.class).success();
    assertEquals(List.of("asked for 3 rows", "Shy 14.0"), output.lines().toList());
  }

  @Test
  void aBackendWithNoProviderGetsThePortableProduct() {
    DeviceInfo.Builder acme = DeviceInfo.builder("acme", 0, "Acme").totalBytes(1024);
    assertEquals("portable", Blas.nameFor(acme.build()));
    assertEquals(
        "A library needs INTEROP, and the acme backend does not offer it",
        Blas.fallbackReason(acme.build()).orElseThrow());
    DeviceInfo withInterop = acme.support(Capability.INTEROP).build();
    assertEquals("portable", Blas.nameFor(withInterop));
    assertTrue(Blas.fallbackReason(withInterop).orElseThrow().contains("for the acme backend"));
  }

  @Test
  void aPropertyThatNamesNoLibraryIsAnError() throws Exception {
    Path another = Path.of(System.getProperty("java.home"), "lib", System.mapLibraryName("zip"));
    try {
      for (Path place : List.of(folder.resolve("absent"), another)) {
        System.setProperty("ferry.blas.openblas", " " + place + " ");
        assertRefused(
            IllegalArgumentException.class,
            "ferry.blas.openblas is '" + place + "', where OpenBLAS could not be loaded",
            () -> Blas.of(Fixtures.shared("cpu")));
      }
    } finally {
      System.clearProperty("ferry.blas.openblas");
    }
  }
}
