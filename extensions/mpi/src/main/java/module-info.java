import org.jspecify.annotations.NullMarked;

/** Ferry's arrays between MPI ranks. */
@NullMarked
module dev.ferry.mpi {
  requires static org.jspecify;
  requires transitive dev.ferry;

  exports dev.ferry.mpi;
}
