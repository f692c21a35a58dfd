package dev.ferry.backend.opencl.raw;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Pattern;

/** What the process had mapped at one moment. It is empty where Linux's list is not to be had. */
final class AddressSpace {
  private final List<String> lines;

  private AddressSpace(List<String> lines) {
    this.lines = lines;
  }

  static AddressSpace read() {
    try (InputStream maps = new FileInputStream("/proc/self/maps")) {
      return new AddressSpace(new String(maps.readAllBytes(), UTF_8).lines().toList());
    } catch (IOException _) {
      return new AddressSpace(List.of());
    }
  }

  /** Returns the paths of the mapped files whose names match. */
  List<String> files(String fileNamePattern) {
    Pattern pattern = Pattern.compile(fileNamePattern);
    return lines.stream()
        .filter(line -> line.contains("/"))
        .map(line -> line.substring(line.indexOf('/')))
        .distinct()
        .filter(path -> pattern.matcher(path.substring(path.lastIndexOf('/') + 1)).matches())
        .toList();
  }

  boolean isWritable(long address) {
    for (String line : lines) {
      int space = line.indexOf(' ');
      // The lines rise, and each starts as in "7f00-7f10 rw-p".
      if (address < Long.parseUnsignedLong(line, line.indexOf('-') + 1, space, 16)) {
        return line.charAt(space + 2) == 'w';
      }
    }
    return false;
  }
}
