package io.pollux.scheduler;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Input;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A client's codec for messages that can be too long to hold, and so go on as streams. Unlike with
 * a {@linkplain Requester#lease lease} of the caller's own, they keep the target's deadline, retry
 * and balancing. Its protocol must have one request at a time. A service streams by {@link
 * Session#takeOver}.
 *
 * @param <In> the replies
 * @param <Out> the requests
 */
public interface StreamingCodec<In, Out> extends Codec<In, Out> {
  /**
   * Starts to write what follows a request that has just been encoded. The reply may come first.
   *
   * @param restartDeadline gives the request its whole timeout again; for the loop alone
   * @return null if nothing follows; else a stage whose failure fails the request and the
   *     connection
   */
  @Nullable CompletionStage<?> writeRest(
      Out request, Connection connection, Runnable restartDeadline) throws Exception;

  /**
   * Returns null if the reply that was just decoded is whole. Otherwise the request succeeds with
   * it all the same, and the connection is leased to the handler that the result makes, to read the
   * rest.
   */
  @Nullable Function<Lease, ConnectionHandler> readRest(In reply);

  /**
   * Returns the reply that the end of the connection completes.
   *
   * @throws Exception if it is cut off instead
   */
  In decodeAtEnd(Input unread) throws Exception;
}
