/**
 * The server's side of a codec: it decodes requests, runs their handlers and writes the replies.
 */
@NullMarked
package io.pollux.scheduler.internal.service;

import org.jspecify.annotations.NullMarked;
