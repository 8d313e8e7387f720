/** One request and its response in any version of HTTP, and how their bodies move. */
@NullMarked
package io.pollux.http.internal.stream;

import org.jspecify.annotations.NullMarked;
