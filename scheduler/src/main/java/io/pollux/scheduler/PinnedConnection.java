package io.pollux.scheduler;

import io.pollux.scheduler.internal.target.Pin;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One of a target's connections, kept by one caller for a transaction or the like. Its requests
 * leave in the order that they are made, and none is ever sent again. Every method is for any
 * thread.
 *
 * {@snippet :
 * try (PinnedConnection<String, String> pinned = target.pin().get()) {
 *   pinned.request("BEGIN").get();
 *   pinned.request("COMMIT").get();
 *   pinned.release();
 * }
 * }
 *
 * @param <In> the replies
 * @param <Out> the requests
 * @see Requester#pin
 */
public abstract sealed class PinnedConnection<In, Out> implements AutoCloseable permits Pin {
  /** For Pollux's own subclass. */
  protected PinnedConnection() {}

  /** Sends a request, with the target's {@linkplain TargetBuilder#requestTimeout deadline}. */
  public abstract CompletableFuture<In> request(Out request);

  /** Sends a request, with a deadline of its own. */
  public abstract CompletableFuture<In> request(Out request, Duration timeout);

  /** See {@link Requester#send}. */
  public abstract CompletableFuture<Void> send(Out message);

  /**
   * Returns what the login has {@linkplain Login.Conversation#remember remembered} of this type, or
   * null.
   */
  public abstract <T> @Nullable T state(Class<T> type);

  /**
   * Gives the connection back for other requests. If one of its own has failed or still awaits its
   * reply, nobody knows what state the server is in, so it is closed instead.
   */
  public abstract void release();

  /**
   * Closes the connection, unless it has been {@linkplain #release released}. Requests that await a
   * reply fail.
   */
  @Override
  public abstract void close();
}
