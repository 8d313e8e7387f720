/** The client's side of a codec: requests, logins, pins and leases on pooled connections. */
@NullMarked
package io.pollux.scheduler.internal.target;

import org.jspecify.annotations.NullMarked;
