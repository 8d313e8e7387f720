package io.pollux.core.internal.connect;

import static io.pollux.core.internal.sys.Sys.SOCKETS;

import io.pollux.core.internal.control.Durations;
import io.pollux.core.internal.poller.Alarm;
import io.pollux.core.internal.poller.Clock;
import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.poller.Operation;
import io.pollux.core.internal.socket.SocketContext;
import io.pollux.core.internal.socket.StreamSettings;
import io.pollux.core.internal.socket.StreamSocket;
import io.pollux.core.internal.socket.Transport;
import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.PollSet;
import io.pollux.core.internal.sys.SockAddr;
import io.pollux.core.internal.sys.SocketCalls;
import io.pollux.core.internal.sys.SocketOption;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One attempt to connect. It ends in a socket, or by failing its future. */
public final class Dialer extends Operation {
  private static final long RETRY_NANOS = 10_000_000;

  private final Transport transport;
  private final Loop loop;
  private final Request request;
  private final Alarm timeout = Alarm.of(this::timeOut);
  private final Alarm retry = Alarm.of(this::retry);
  private boolean ended;

  /** Whether a Unix listener had no room. Unlike TCP, the kernel then does not go on trying. */
  private boolean backlogFull;

  private boolean toldToDrain;

  /**
   * Where to connect, and whom to tell.
   *
   * @param onConnected starts the socket and completes {@code result}
   * @param result completing it by any other means cancels the attempt
   */
  @SuppressWarnings("ArrayRecordComponent") // never changed or compared
  public record Request(
      byte[] remote,
      String host,
      byte @Nullable [] local,
      StreamSettings settings,
      Consumer<StreamSocket> onConnected,
      CompletableFuture<?> result) {
    private String call() {
      return "connect to " + SockAddr.describe(remote);
    }
  }

  private Dialer(Transport transport, int fd, Request request) {
    super(fd);
    this.transport = transport;
    this.loop = transport.loop;
    this.request = request;
  }

  /** Call this from a task, since it can run callbacks. */
  public static void start(Transport transport, Request request) {
    if (request.result.isDone()) {
      return;
    }
    int fd = SOCKETS.open(SockAddr.family(request.remote), SocketCalls.SOCK_STREAM);
    if (fd < 0) {
      request.result.completeExceptionally(Errno.exception(-fd, request.call()));
      return;
    }
    Dialer dialer = new Dialer(transport, fd, request);
    try {
      dialer.connect();
    } catch (IOException e) {
      dialer.fail(e);
    }
  }

  private void connect() throws IOException {
    request.settings.socket().applyTo(fd, SockAddr.family(request.remote));
    byte[] local = request.local;
    if (local != null) {
      Errno.check(SOCKETS.bind(fd, local), "bind to " + SockAddr.describe(local));
    }
    attempt();
    loop.poller.add(this, backlogFull ? 0 : PollSet.WRITABLE);
    loop.timers.set(timeout, Clock.plus(Clock.now(), request.settings.connectTimeoutNanos()));
    var _ = request.result.whenComplete((_, _) -> loop.runOrPost(this::abandon));
  }

  private void attempt() throws IOException {
    int result = SOCKETS.connect(fd, request.remote);
    backlogFull = result == -Errno.EAGAIN && SockAddr.family(request.remote) == SockAddr.AF_UNIX;
    if (backlogFull) {
      loop.timers.set(retry, Clock.now() + RETRY_NANOS);
    } else if (result < 0 && result != -Errno.EINPROGRESS) {
      throw Errno.exception(-result, request.call());
    }
  }

  private void retry() {
    try {
      attempt();
      loop.poller.setInterest(this, backlogFull ? 0 : PollSet.WRITABLE);
    } catch (IOException e) {
      fail(e);
    }
  }

  @Override
  protected void onReady(int events) {
    if (backlogFull) {
      return; // a socket that is not connected reports a hang-up
    }
    StreamSocket socket;
    try {
      socket = takeSocket();
    } catch (IOException e) {
      fail(e);
      return;
    }
    request.onConnected.accept(socket);
    if (toldToDrain) {
      socket.drain();
    }
  }

  private StreamSocket takeSocket() throws IOException {
    int errno = connectErrno();
    if (errno != 0) {
      throw Errno.exception(errno, request.call());
    }
    SocketCalls.Named name = SOCKETS.localName(fd);
    byte[] local =
        name.result() == 0 ? name.address() : SockAddr.unspecified(SockAddr.family(request.remote));
    if (Arrays.equals(local, request.remote)) {
      // Nobody listens there, and the kernel happened to pick that very port for our end.
      throw Errno.exception(Errno.ECONNREFUSED, request.call());
    }
    loop.poller.remove(this);
    SocketContext context = new SocketContext(request.settings, local, request.host, () -> {});
    StreamSocket socket = StreamSocket.open(transport, fd, context, request.remote);
    ended = true;
    loop.timers.remove(timeout);
    return socket;
  }

  private int connectErrno() {
    int errno = SocketOption.SO_ERROR.get(fd);
    if (errno < 0) {
      errno = -SOCKETS.connect(fd, request.remote); // a second call tells how the first has ended
    }
    return errno == Errno.EISCONN ? 0 : errno;
  }

  private void timeOut() {
    String limit = Durations.describe(request.settings.connectTimeoutNanos());
    String what = backlogFull ? ": its backlog stayed full for " : ": no answer in ";
    fail(new SocketTimeoutException(request.call() + what + limit));
  }

  private void fail(IOException cause) {
    abandon();
    request.result.completeExceptionally(cause);
  }

  private void abandon() {
    if (!ended) {
      ended = true;
      loop.timers.remove(timeout);
      loop.timers.remove(retry);
      loop.poller.close(this);
    }
  }

  @Override
  protected boolean delaysShutdown() {
    return true;
  }

  @Override
  protected void drain() {
    toldToDrain = true;
  }

  @Override
  protected void stop() {
    fail(new SocketException(request.call() + ": the loop has stopped"));
  }

  @Override
  public String toString() {
    return request.call();
  }
}
