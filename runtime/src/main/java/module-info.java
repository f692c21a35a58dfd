import org.jspecify.annotations.NullMarked;

/** Ferry's API, implemented once over any driver. It exports nothing. */
@NullMarked
module dev.ferry.runtime {
  requires static com.google.auto.service;
  requires static org.jspecify;
  requires com.google.common;
  requires com.google.gson;
  requires dev.ferry;
  requires dev.ferry.compiler;
  requires jdk.jfr;

  provides dev.ferry.internal.Engine with
      dev.ferry.runtime.RuntimeEngine;
}
