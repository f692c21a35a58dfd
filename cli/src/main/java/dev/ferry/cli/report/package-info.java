/** The kit's results on several backends, and their four formats. */
@NullMarked
package dev.ferry.cli.report;

import org.jspecify.annotations.NullMarked;
