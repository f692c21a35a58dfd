import org.jspecify.annotations.NullMarked;

/** The rules of Ferry's specification, as tests that any backend can run. */
@NullMarked
module dev.ferry.tck {
  requires static org.jspecify;
  requires com.google.common;
  requires dev.ferry;
  requires java.logging;
  requires java.management;
  requires transitive org.junit.jupiter.api;

  exports dev.ferry.tck;

  opens dev.ferry.tck to
      org.junit.platform.commons;

  uses dev.ferry.spi.Backend;
}
