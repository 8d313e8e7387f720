/** What Pollux's own protocols may do with a connection, beyond what its users can. */
@NullMarked
package io.pollux.core.internal.control;

import org.jspecify.annotations.NullMarked;
