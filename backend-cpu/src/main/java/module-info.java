import org.jspecify.annotations.NullMarked;

/** The {@code cpu} backend, which needs only a JDK. */
@NullMarked
module dev.ferry.backend.cpu {
  requires static com.google.auto.service;
  requires static org.jspecify;
  requires dev.ferry;
  requires dev.ferry.runtime;
  requires jdk.management;

  provides dev.ferry.spi.Backend with
      dev.ferry.backend.cpu.CpuBackend;
}
