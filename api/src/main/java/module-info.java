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

  uses dev.ferry.spi.Backend;
  uses dev.ferry.internal.Engine;
}
