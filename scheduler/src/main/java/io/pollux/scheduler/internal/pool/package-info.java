/** Connections to one address, and the requests that wait for them, for any protocol. */
@NullMarked
package io.pollux.scheduler.internal.pool;

import org.jspecify.annotations.NullMarked;
