/** A listener with its connections, limits, deadlines and drain, for any protocol. */
@NullMarked
package io.pollux.scheduler.internal.server;

import org.jspecify.annotations.NullMarked;
