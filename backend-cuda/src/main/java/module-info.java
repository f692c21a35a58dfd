import org.jspecify.annotations.NullMarked;

/** Ferry's backend on the CUDA driver API. */
@NullMarked
module dev.ferry.backend.cuda {
  requires com.google.common;
  requires dev.ferry;
  requires dev.ferry.runtime;
  requires java.logging; // for JCuda, which as an automatic module cannot say so
  requires jcuda;
  requires static com.google.auto.service;
  requires static org.jspecify;

  provides dev.ferry.spi.Backend with
      dev.ferry.backend.cuda.CudaBackend;
}
