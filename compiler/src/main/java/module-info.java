import org.jspecify.annotations.NullMarked;

/** Compiles Java lambdas to C and to JVM bytecode. Only the runtime uses it. */
@NullMarked
module dev.ferry.compiler {
  requires static org.jspecify;
  requires com.google.common;
  requires dev.ferry;
  requires jdk.unsupported;

  exports dev.ferry.compiler.c to
      dev.ferry.runtime;
  exports dev.ferry.compiler to
      dev.ferry.runtime;
  exports dev.ferry.compiler.fold to
      dev.ferry.runtime;
  exports dev.ferry.compiler.front to
      dev.ferry.runtime;
  exports dev.ferry.compiler.ir to
      dev.ferry.runtime;
  exports dev.ferry.compiler.jvm to
      dev.ferry.runtime;
}
