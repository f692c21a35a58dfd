package dev.ferry.interchange;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Replaces a file whole or not at all: the bytes go to a draft beside it, which is renamed. */
final class OutputFile {
  /** Writes the contents, and leaves the channel open. */
  interface Writing {
    void to(FileChannel channel) throws IOException;
  }

  private OutputFile() {}

  static void replace(Path file, Writing writing) throws IOException {
    Path target = destination(file.toAbsolutePath());
    Path draft = target.resolveSibling(".ferry-" + UUID.randomUUID() + ".tmp");
    Optional<Set<PosixFilePermission>> permissions = permissionsOf(target);
    try (Closeable _ = () -> Files.deleteIfExists(draft)) {
      try (FileChannel channel = create(draft, permissions)) {
        if (permissions.isPresent()) {
          // The process's umask may have taken some away.
          Files.setPosixFilePermissions(draft, permissions.get());
        }
        writing.to(channel);
        // Otherwise a power cut could leave the new name on a file with no data.
        channel.force(false);
      }
      Files.move(draft, target, ATOMIC_MOVE, REPLACE_EXISTING);
    }
  }

  static void writeFully(WritableByteChannel channel, ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      channel.write(bytes);
    }
  }

  /** Follows links, and refuses what a plain write would refuse or a rename would destroy. */
  private static Path destination(Path file) throws IOException {
    try {
      if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
        throw new FileSystemException(file.toString(), null, "it is not a regular file");
      }
      file.getFileSystem().provider().checkAccess(file, AccessMode.WRITE);
      return file.toRealPath();
    } catch (NoSuchFileException absent) {
      return Files.isSymbolicLink(file)
          ? destination(file.resolveSibling(Files.readSymbolicLink(file)))
          : file.resolveSibling("").toRealPath().resolve(file.getFileName());
    }
  }

  private static Optional<Set<PosixFilePermission>> permissionsOf(Path old) throws IOException {
    try {
      return Optional.of(Files.getPosixFilePermissions(old));
    } catch (NoSuchFileException | UnsupportedOperationException none) {
      return Optional.empty();
    }
  }

  /** Whoever opened the draft before it got a private file's permissions could read it later. */
  private static FileChannel create(Path draft, Optional<Set<PosixFilePermission>> permissions)
      throws IOException {
    return FileChannel.open(
        draft,
        Set.of(CREATE_NEW, WRITE),
        permissions.stream()
            .map(PosixFilePermissions::asFileAttribute)
            .toArray(FileAttribute[]::new));
  }
}
