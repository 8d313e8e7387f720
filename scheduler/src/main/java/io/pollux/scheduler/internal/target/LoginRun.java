package io.pollux.scheduler.internal.target;

import static java.util.Objects.requireNonNull;

import io.pollux.core.ClientTls;
import io.pollux.core.Connection;
import io.pollux.core.Input;
import io.pollux.core.Timer;
import io.pollux.core.internal.control.Durations;
import io.pollux.scheduler.Codec;
import io.pollux.scheduler.Login;
import io.pollux.scheduler.internal.LoopContext;
import io.pollux.scheduler.internal.codec.MessageReader;
import io.pollux.scheduler.internal.codec.ProtocolRules;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * One run of a {@link Login}, on a virtual thread. Nothing is decoded unless it is waiting for a
 * message.
 */
final class LoginRun<In, Out> implements Login.Conversation<In, Out> {
  private final PooledConnection<? extends CodecClientHandler<?, ?>> pooled;
  private final LoopContext context;
  private final Connection connection;

  // Those of the protocol that the login was written for, which may since have been mapped.
  private final Login<In, Out> login;
  private final ProtocolRules<In, Out> protocol;
  private final Codec<In, Out> codec;
  private final MessageReader<In> reader;

  private @Nullable Timer deadline;
  private @Nullable Thread thread;
  private @Nullable CompletableFuture<In> wanted;

  /** What the server sent before it closed, which may say why. It is null until then. */
  private @Nullable Queue<In> lastMessages;

  LoginRun(
      PooledConnection<? extends CodecClientHandler<?, ?>> pooled,
      ProtocolRules.BoundLogin<In, Out> bound) {
    this.pooled = pooled;
    login = bound.steps();
    protocol = bound.protocol();
    codec = bound.codec();
    context = pooled.context;
    connection = pooled.connection();
    reader = new MessageReader<>(connection, codec);
  }

  void start(long timeoutNanos, Runnable then) {
    Timer timer =
        context.loop.schedule(
            Duration.ofNanos(timeoutNanos),
            () ->
                pooled.fail(
                    new SocketTimeoutException(
                        "the login took longer than loginTimeout ("
                            + Durations.describe(timeoutNanos)
                            + ")")));
    deadline = timer;
    thread =
        Thread.ofVirtual()
            .name("pollux-login")
            .start(
                () -> {
                  try {
                    login.run(this);
                    context.post(
                        () -> {
                          timer.cancel();
                          if (lastMessages == null) {
                            then.run();
                          } else {
                            pooled.fail(closedByPeer());
                          }
                        });
                  } catch (Throwable thrown) {
                    context.post(() -> pooled.fail(thrown));
                  }
                });
  }

  /** The connection has ended. */
  void stop() {
    requireNonNull(deadline).cancel();
    requireNonNull(thread).interrupt();
  }

  void onData(Input input) throws Exception {
    CompletableFuture<In> waiting = wanted;
    In message = waiting == null ? null : reader.decode(input);
    if (waiting != null && message != null) {
      reader.release();
      wanted = null;
      waiting.complete(message);
    }
  }

  /** The login fails only when it has read all that came before. */
  void onEnd(Input unread) throws Exception {
    Queue<In> last = new ArrayDeque<>();
    while (unread.available() > 0) {
      In message = reader.decode(unread);
      if (message == null) {
        break;
      }
      reader.release();
      last.add(message);
    }
    lastMessages = last;
    offer();
  }

  private void offer() {
    CompletableFuture<In> waiting = wanted;
    if (lastMessages == null) {
      connection.setHandler(pooled.handler()); // offers the unread bytes again
    } else if (waiting != null && lastMessages.isEmpty()) {
      pooled.fail(closedByPeer());
    } else if (waiting != null) {
      wanted = null;
      waiting.complete(lastMessages.remove());
    }
  }

  private static EOFException closedByPeer() {
    return new EOFException("the peer closed the connection");
  }

  @Override
  public void send(Out message) throws IOException, InterruptedException {
    onLoop(() -> pooled.handler().write(protocol, codec, message));
  }

  @Override
  public In receive() throws IOException, InterruptedException {
    CompletableFuture<In> next = new CompletableFuture<>();
    return await(
        next,
        () -> {
          wanted = next;
          offer();
        });
  }

  @Override
  public SSLSession startTls(ClientTls tls) throws IOException, InterruptedException {
    await(onLoop(() -> connection.startTls(tls)), () -> {});
    return requireNonNull(connection.tlsSession());
  }

  @Override
  public <T> void remember(Class<T> type, T value) {
    pooled.handler().states.put(type, value);
  }

  private <T> T onLoop(Callable<T> step) throws IOException, InterruptedException {
    FutureTask<T> task = new FutureTask<>(step);
    return await(task, task);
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
