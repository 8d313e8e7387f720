/** The built-in codecs, and a protocol's rules, which services and targets share. */
@NullMarked
package io.pollux.scheduler.internal.codec;

import org.jspecify.annotations.NullMarked;
