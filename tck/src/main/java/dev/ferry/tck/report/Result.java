package dev.ferry.tck.report;

import java.time.Duration;

/**
 * How one test ended.
 *
 * @param rule the rule that it names
 * @param test its name
 * @param outcome the verdict
 * @param message empty for a pass, else why; it starts with the name of an absent capability
 * @param time how long it ran
 */
public record Result(Rule rule, String test, Outcome outcome, String message, Duration time) {}
