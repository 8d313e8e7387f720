/** A client of PostgreSQL, with its login and its messages. */
@NullMarked
package io.pollux.samples.postgres;

import org.jspecify.annotations.NullMarked;
