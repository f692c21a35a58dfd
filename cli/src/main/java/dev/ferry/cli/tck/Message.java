package dev.ferry.cli.tck;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import dev.ferry.cli.report.TestResult;
import dev.ferry.cli.shell.DeviceFacts;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a {@link Worker} tells its {@link Supervisor}, as one line of its stdout. */
sealed interface Message {
  /** Drivers and a dying JVM write to stdout too, not always in whole lines. */
  String MARK = "\u001eferry ";

  /** The backend has this device. */
  record Found(DeviceFacts device) implements Message {}

  /** The backend has no device. */
  record Absent(String reason) implements Message {}

  /** The selector or a setting is malformed. */
  record Refused(String reason) implements Message {}

  /** The remaining rules cannot be run. */
  record GaveUp(String reason) implements Message {}

  /** The next test has ended. The seeded programs have given {@code digest}, if they have run. */
  record Tested(TestResult result, @Nullable String digest) implements Message {}

  /** The device has failed or hung, which may last as long as this JVM does. */
  record Spoilt() implements Message {}

  /** What is left of a message that a crash cut short, or that a driver printed into. */
  record Garbled(String line) implements Message {}

  default String encode() {
    return MARK + getClass().getSimpleName() + new Gson().toJson(this);
  }

  static Optional<Message> decode(String line) {
    try {
      return Arrays.stream(Message.class.getPermittedSubclasses())
          .filter(type -> line.contains(MARK + type.getSimpleName() + "{"))
          .findFirst()
          .map(
              type ->
                  new Gson().fromJson(line.substring(line.indexOf('{', line.indexOf(MARK))), type))
          .map(Message.class::cast);
    } catch (JsonParseException _) {
      return Optional.of(new Garbled(line));
    }
  }
}
