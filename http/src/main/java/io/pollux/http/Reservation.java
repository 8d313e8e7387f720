package io.pollux.http;

import io.pollux.core.EventLoop;
import io.pollux.core.internal.control.MemoryAccount;
import io.pollux.http.internal.message.Exchange;
import io.pollux.http.internal.message.RealRequest;
import io.pollux.http.internal.stream.NoAccount;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Memory that code keeps for a request's client, under the server's budget. Add bytes before you
 * allocate them. When memory is short that waits, and a client that stalls meanwhile is ended. All
 * is given back at {@link #close}, or else when the request ends. Every method is for any thread.
 *
 * {@snippet :
 * try (Reservation memory = Reservation.of(request)) {
 *   memory.add(4L * width * height);
 *   return Response.text(describe(new int[width * height]));
 * }
 * }
 */
public final class Reservation implements AutoCloseable {
  private final @Nullable Exchange exchange;
  private MemoryAccount account = NoAccount.INSTANCE;
  private long bytes;
  private boolean closed;

  private Reservation(@Nullable Exchange exchange) {
    this.exchange = exchange;
  }

  /** Returns an empty one. For a request that came to no server, it never waits. */
  public static Reservation of(Request request) {
    return new Reservation(RealRequest.exchangeOf(request));
  }

  /**
   * Waits until there is room for {@code moreBytes}, and takes it.
   *
   * @throws IOException if the request ends first, or this is closed
   * @throws IllegalStateException on a loop, which has to use {@link #addAsync}
   */
  public void add(long moreBytes) throws IOException {
    if (EventLoop.inCallback()) {
      throw new IllegalStateException("waiting for memory would hang the loop: use addAsync");
    }
    try {
      addAsync(moreBytes).get();
    } catch (ExecutionException e) {
      throw new IOException("no memory was reserved: " + e.getCause(), e);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for memory");
    }
  }

  /** Like {@link #add}, and returns a future. Its stages may run on a loop, and must not block. */
  public CompletableFuture<Void> addAsync(long moreBytes) {
    if (moreBytes < 0) {
      throw new IllegalArgumentException("cannot reserve " + moreBytes + " bytes");
    }
    CompletableFuture<Void> added = new CompletableFuture<>();
    if (exchange == null) {
      take(NoAccount.INSTANCE, moreBytes, added);
    } else if (!exchange.withAccount(
        this, this::isClosed, peer -> reserve(peer, moreBytes, added))) {
      added.completeExceptionally(new IOException("the server has stopped"));
    }
    return added;
  }

  private void reserve(MemoryAccount peer, long moreBytes, CompletableFuture<Void> added) {
    Runnable take = () -> take(peer, moreBytes, added);
    if (peer.reserveToGrow(MemoryAccount.Use.WORK, moreBytes, moreBytes, take)) {
      take.run();
    }
  }

  private void take(MemoryAccount peer, long moreBytes, CompletableFuture<Void> added) {
    boolean taken;
    synchronized (this) {
      taken = !closed;
      if (taken) {
        account = peer;
        bytes += moreBytes;
        peer.add(moreBytes);
      }
    }
    if (taken) {
      added.complete(null);
    } else {
      peer.unreserve(moreBytes);
      added.completeExceptionally(new IOException("the request has ended, or its reservation"));
    }
  }

  /** Gives back {@code fewerBytes}, or all that it has if that is less. */
  public synchronized void release(long fewerBytes) {
    long freed = Math.clamp(fewerBytes, 0, bytes);
    bytes -= freed;
    account.add(-freed);
  }

  /** Gives everything back. */
  @Override
  public synchronized void close() {
    closed = true;
    release(bytes);
  }

  private synchronized boolean isClosed() {
    return closed;
  }
}
