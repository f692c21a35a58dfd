package dev.ferry.spark;

import org.apache.spark.sql.Dataset;

/** When two names mean one column. */
enum NameRule {
  EXACT,
  ANY_CASE;

  static NameRule of(Dataset<?> frame) {
    String caseSensitive = frame.sparkSession().conf().get("spark.sql.caseSensitive");
    return Boolean.parseBoolean(caseSensitive.strip()) ? EXACT : ANY_CASE;
  }

  boolean same(String a, String b) {
    return this == EXACT ? a.equals(b) : a.equalsIgnoreCase(b);
  }
}
