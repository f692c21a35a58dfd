import org.jspecify.annotations.NullMarked;

/** Ferry's backend on OpenCL. It and {@code jocl} need native access. */
@NullMarked
module dev.ferry.backend.opencl {
  requires dev.ferry;
  requires dev.ferry.runtime;
  requires jocl;
  // JOCL uses it, and as an automatic module cannot say so.
  requires java.logging;
  requires static com.google.auto.service;
  requires static org.jspecify;

  provides dev.ferry.spi.Backend with
      dev.ferry.backend.opencl.OpenClBackend;
}
