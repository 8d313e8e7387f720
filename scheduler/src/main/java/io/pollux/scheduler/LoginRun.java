package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Connection;
import io.pollux.core.Timer;
import io.pollux.scheduler.internal.Durations;
import io.pollux.scheduler.internal.LoopContext;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Login} on a virtual thread. Nothing is decoded unless it is waiting for a message.
 */
final class LoginRun<In, Out> implements Login.Conversation<In, Out> {
  private final PooledConnection<CodecClientHandler<In, Out>> pooled;
  private final LoopContext context;
  private final Connection connection;
  private final Timer deadline;
  private @Nullable Thread thread;
  private @Nullable CompletableFuture<In> wanted;

  LoginRun(PooledConnection<CodecClientHandler<In, Out>> pooled, long timeoutNanos) {
    this.pooled = pooled;
    context = pooled.context;
    connection = pooled.connection();
    deadline =
        context.loop.schedule(
            Duration.ofNanos(timeoutNanos),
            () ->
                pooled.fail(
                    new SocketTimeoutException(
                        "the login took longer than loginTimeout ("
                            + Durations.describe(timeoutNanos)
                            + ")")));
  }

  void start(Login<In, Out> login, Runnable then) {
    thread =
        Thread.ofVirtual()
            .name("pollux-login")
            .start(
                () -> {
                  try {
                    login.run(this);
                    context.post(
                        () -> {
                          deadline.cancel();
                          then.run();
                        });
                  } catch (Throwable thrown) {
                    context.post(() -> pooled.fail(thrown));
                  }
                });
  }

  /** The connection has ended. */
  void stop() {
    deadline.cancel();
    requireNonNull(thread).interrupt();
  }

  boolean wantsMessage() {
    return wanted != null;
  }

  void onMessage(In message) {
    CompletableFuture<In> waiting = requireNonNull(wanted);
    wanted = null;
    waiting.complete(message);
  }

  @Override
  public void send(Out message) throws IOException, InterruptedException {
    FutureTask<Integer> writing = new FutureTask<>(() -> pooled.handler().write(message));
    await(writing, writing);
  }

  @Override
  public In receive() throws IOException, InterruptedException {
    CompletableFuture<In> next = new CompletableFuture<>();
    return await(
        next,
        () -> {
          wanted = next;
          connection.setHandler(pooled.handler()); // offers the unread bytes again
        });
  }

  private <T> T await(Future<T> result, Runnable step) throws IOException, InterruptedException {
    if (!context.post(step)) {
      throw new SocketException("the loop has stopped");
    }
    try {
      return result.get();
    } catch (ExecutionException e) {
      throw new IOException(String.valueOf(e.getCause()), e.getCause());
    }
  }
}
