/** The programs that Pollux is measured against, each tuned as its users would. */
@NullMarked
package io.pollux.bench.peers;

import org.jspecify.annotations.NullMarked;
