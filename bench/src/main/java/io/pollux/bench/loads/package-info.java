/** The clients that keep a server busy, and check every reply. */
@NullMarked
package io.pollux.bench.loads;

import org.jspecify.annotations.NullMarked;
