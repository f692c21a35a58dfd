package dev.ferry.cli.certify;

import java.time.Duration;

/** One check on one device, and how it went. The components are the JSON's fields. */
record Step(String check, String device, Status status, long seconds, String detail) {
  enum Status {
    PASSED,
    FAILED,
    CRASHED,
    TIMED_OUT,
    NOT_RUN
  }

  static Step pending(Check check, String device) {
    return new Step(check.word(), device, Status.NOT_RUN, 0, "");
  }

  static Step of(String check, String device, Status status, Duration time, String detail) {
    return new Step(check, device, status, time.toSeconds(), detail);
  }
}
