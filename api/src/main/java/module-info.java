import org.jspecify.annotations.NullMarked;

/** Ferry's API for applications and its SPI for backends. */
@NullMarked
module dev.ferry {
  requires static org.jspecify;

  exports dev.ferry;
  exports dev.ferry.spec;
  exports dev.ferry.spi;
  exports dev.ferry.internal to
      dev.ferry.runtime;

  // A kernel may capture a ComplexFloat or a ComplexDouble, whose fields the compiler then reads.
  opens dev.ferry to
      dev.ferry.compiler;

  uses dev.ferry.spi.Backend;
  uses dev.ferry.internal.Engine;
}
