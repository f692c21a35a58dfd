package dev.ferry.cli.report;

import dev.ferry.tck.report.Outcome;

/** One test of one rule on one backend. The components are the JSON's fields. */
public record TestResult(
    String rule, String test, Outcome outcome, String message, double seconds) {}
