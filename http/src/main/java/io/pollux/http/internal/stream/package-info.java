/** One request and its response in any version of HTTP. */
@NullMarked
package io.pollux.http.internal.stream;

import org.jspecify.annotations.NullMarked;
