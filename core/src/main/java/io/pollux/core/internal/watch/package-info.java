/** Watches paths by inotify. */
@NullMarked
package io.pollux.core.internal.watch;

import org.jspecify.annotations.NullMarked;
