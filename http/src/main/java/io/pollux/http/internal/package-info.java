/** The parts of a message that belong to no version of HTTP, and their syntax. */
@NullMarked
package io.pollux.http.internal;

import org.jspecify.annotations.NullMarked;
