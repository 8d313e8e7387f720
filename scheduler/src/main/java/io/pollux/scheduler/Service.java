package io.pollux.scheduler;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * A bound address whose requests a handler answers.
 *
 * @see Scheduler#serve
 * @see Scheduler#service
 */
public final class Service implements AutoCloseable {
  private final Serving<?, ?> serving;
  private final SocketAddress address;

  Service(Serving<?, ?> serving, SocketAddress address) {
    this.serving = serving;
    this.address = address;
  }

  /** Returns the bound address, with the port that the kernel chose for port 0. */
  public SocketAddress address() {
    return address;
  }

  /** Returns the port of {@link #address}; zero for a Unix socket. */
  public int port() {
    return address instanceof InetSocketAddress inet ? inet.getPort() : 0;
  }

  /** Returns what this service is doing. */
  public RequestStats stats() {
    return new RequestStats(
        Pool.nameOf(address),
        serving.roster.members().size(),
        serving.admission.unfinished(),
        serving.admission.waiting(),
        serving.tally);
  }

  /**
   * Stops accepting, and closes each connection once the requests that have begun to arrive are
   * answered, or by force after {@code timeout}. It does not wait.
   *
   * @return the {@link #termination} future
   */
  public CompletableFuture<Void> shutdown(Duration timeout) {
    serving.shutdown(timeout);
    return termination();
  }

  /** Returns a future that completes when this service has ended. */
  public CompletableFuture<Void> termination() {
    return serving.communicator.following(serving.ended);
  }

  /**
   * Starts a {@link #shutdown} with the scheduler's timeout. It waits, except on a loop or in a
   * handler.
   */
  @Override
  public void close() {
    serving.shutdown(serving.communicator.shutdownTimeout);
    serving.communicator.awaitIfSafe(serving.ended);
  }

  @Override
  public String toString() {
    return "service on " + address;
  }
}
