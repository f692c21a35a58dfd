package dev.ferry.tck.toy;

import static dev.ferry.tck.rig.Rig.GIB;

import dev.ferry.spi.Location;
import dev.ferry.spi.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;

/**
 * An allocation. Using it after it is freed throws, so no fault can crash the JVM.
 *
 * @param bytes its storage
 * @param isVisible whether the host may touch it
 * @param release what closing it does
 */
public record ToyMemory(MemorySegment bytes, boolean isVisible, Runnable release)
    implements Memory {
  /** Room behind each allocation, where an overrun goes as unnoticed as on a real device. */
  private static final int SLACK = 256;

  static ToyMemory allocate(long byteSize) {
    Arena arena = Arena.ofShared();
    MemorySegment bytes =
        byteSize > GIB
            ? sparse(byteSize, arena)
            : arena.allocate(byteSize + SLACK, 16).fill((byte) 0xd1);
    return new ToyMemory(bytes, false, arena::close);
  }

  private static MemorySegment sparse(long byteSize, Arena arena) {
    try (FileChannel file =
        FileChannel.open(
            Files.createTempFile("ferry-toy", ""),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE)) {
      return file.map(FileChannel.MapMode.READ_WRITE, 0, byteSize, arena);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static MemorySegment bytesOf(Memory memory) {
    return ((ToyMemory) memory).bytes;
  }

  public ToyMemory visible() {
    return new ToyMemory(bytes, true, release);
  }

  public ToyMemory releasedBy(Runnable other) {
    return new ToyMemory(bytes, isVisible, other);
  }

  @Override
  public Optional<MemorySegment> segment() {
    return isVisible ? Optional.of(bytes) : Optional.empty();
  }

  @Override
  public List<Object> nativeHandles() {
    return List.of(bytes.address());
  }

  @Override
  public Optional<Location> location() {
    return Optional.of(Location.ofAddress(bytes.address()));
  }

  @Override
  public void close() {
    release.run();
  }
}
