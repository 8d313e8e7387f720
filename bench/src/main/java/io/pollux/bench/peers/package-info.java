/** The programs that are measured beside the samples, each tuned as its users would. */
@NullMarked
package io.pollux.bench.peers;

import org.jspecify.annotations.NullMarked;
