/** The kinds of body, and how their bytes move between streams and threads. */
@NullMarked
package io.pollux.http.internal.body;

import org.jspecify.annotations.NullMarked;
