/** A backend whose device is host memory and a thread for each queue. */
module org.example.toy {
  requires dev.ferry;
  requires dev.ferry.runtime;
  requires static org.jspecify;

  provides dev.ferry.spi.Backend with
      org.example.toy.ToyBackend;
}
