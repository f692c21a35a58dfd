import org.jspecify.annotations.NullMarked;

/** Matrix products on Ferry's arrays. */
@NullMarked
module dev.ferry.blas {
  requires static org.jspecify;
  requires com.google.common;
  requires transitive dev.ferry;

  exports dev.ferry.blas;
  exports dev.ferry.blas.spi;

  uses dev.ferry.blas.spi.BlasProvider;

  provides dev.ferry.blas.spi.BlasProvider with
      dev.ferry.blas.vendor.ClblastProvider,
      dev.ferry.blas.vendor.CublasProvider,
      dev.ferry.blas.vendor.OpenBlasProvider;
}
