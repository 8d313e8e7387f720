/** The patterns of routes, and the handlers that wrap others. */
@NullMarked
package io.pollux.http.internal.routing;

import org.jspecify.annotations.NullMarked;
