/** An application that names no backend. */
module com.example.application {
  requires dev.ferry;
  requires dev.ferry.blas;
  requires dev.ferry.interchange;
  requires dev.ferry.mpi;
}
