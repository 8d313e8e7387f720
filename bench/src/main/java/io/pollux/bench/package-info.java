/** Runs Pollux and its peers in turn under the same load, and compares them. */
@NullMarked
package io.pollux.bench;

import org.jspecify.annotations.NullMarked;
