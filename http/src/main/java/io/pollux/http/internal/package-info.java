/** The parts of HTTP's syntax that know nothing of messages. */
@NullMarked
package io.pollux.http.internal;

import org.jspecify.annotations.NullMarked;
