/** Loops that are embedded in Swing and in GLib. */
@NullMarked
package io.pollux.samples.desktop;

import org.jspecify.annotations.NullMarked;
