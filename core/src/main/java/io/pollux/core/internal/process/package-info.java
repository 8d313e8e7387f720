/** Starts child processes and follows them to their end, and hears signals. */
@NullMarked
package io.pollux.core.internal.process;

import org.jspecify.annotations.NullMarked;
