/** One short program per feature. They use Pollux's public API only. */
@NullMarked
package io.pollux.samples;

import org.jspecify.annotations.NullMarked;
