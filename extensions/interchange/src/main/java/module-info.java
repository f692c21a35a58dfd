import org.jspecify.annotations.NullMarked;

/** Ferry's arrays to and from NumPy's files, safetensors and DLPack. */
@NullMarked
module dev.ferry.interchange {
  requires static org.jspecify;
  requires com.google.common;
  requires com.google.gson;
  requires transitive dev.ferry;

  exports dev.ferry.interchange;
}
