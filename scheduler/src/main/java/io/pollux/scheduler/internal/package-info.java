/** The loops, threads and look-ups that servers and pools share. It knows no protocol. */
@NullMarked
package io.pollux.scheduler.internal;

import org.jspecify.annotations.NullMarked;
