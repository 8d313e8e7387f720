package io.pollux.scheduler;

import org.jspecify.annotations.Nullable;

/**
 * Answers a request by returning.
 *
 * @param <In> the requests
 * @param <Out> the replies
 */
@FunctionalInterface
public interface Handler<In, Out> {
  /** Returns the reply, or null to send none. */
  @Nullable Out handle(In request, Session<Out> session) throws Exception;
}
