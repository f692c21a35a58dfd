package dev.ferry.cli.certify;

import dev.ferry.cli.shell.ReportFolder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The reports of this run as one file to send on. Whatever else is in their folder stays out. */
final class Archive {
  static final String NAME = "reports.zip";

  private static final Pattern REPORTS =
      Pattern.compile(
          "summary\\.(txt|json)|tck\\.(html|json|xml)|bench\\.json|bandwidth\\.svg"
              + "|steps\\.log|hs_err_\\d+\\.log");

  private final ReportFolder folder;
  private final Map<String, FileTime> earlier;

  /** Notes the reports that earlier runs have left in {@code folder}. */
  Archive(ReportFolder folder) throws IOException {
    this.folder = folder;
    earlier = reports();
  }

  void write() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (Map.Entry<String, FileTime> report : reports().entrySet()) {
        if (!report.getValue().equals(earlier.get(report.getKey()))) {
          zip.putNextEntry(new ZipEntry("reports/" + report.getKey()));
          Files.copy(folder.path().resolve(report.getKey()), zip);
        }
      }
    }
    folder.write(NAME, bytes.toByteArray());
  }

  private Map<String, FileTime> reports() throws IOException {
    Map<String, FileTime> found = new TreeMap<>();
    for (String prefix : List.of("", Check.THOROUGH.word() + "/")) {
      Path place = folder.path().resolve(prefix);
      try (Stream<Path> files = Files.isDirectory(place) ? Files.list(place) : Stream.empty()) {
        for (Path file : files.toList()) {
          if (REPORTS.matcher(file.getFileName().toString()).matches()) {
            found.put(prefix + file.getFileName(), Files.getLastModifiedTime(file));
          }
        }
      }
    }
    return found;
  }
}
