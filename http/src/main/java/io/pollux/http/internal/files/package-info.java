/** The trees in which static files are found, and the responses that carry them. */
@NullMarked
package io.pollux.http.internal.files;

import org.jspecify.annotations.NullMarked;
