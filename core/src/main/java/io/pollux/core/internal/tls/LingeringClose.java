package io.pollux.core.internal.tls;

import static io.pollux.core.internal.sys.Sys.SOCKETS;

import io.pollux.core.internal.poller.Alarm;
import io.pollux.core.internal.poller.Clock;
import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.poller.Operation;
import io.pollux.core.internal.socket.StreamSocket;
import io.pollux.core.internal.sys.IoBuffer;
import io.pollux.core.internal.sys.PollSet;
import io.pollux.core.internal.sys.SocketCalls;
import java.io.IOException;

/**
 * The close of a failed TLS connection, which discards input for a moment first. A peer that is
 * still writing would else meet a reset, and never read the alert that says what went wrong.
 */
final class LingeringClose extends Operation {
  private static final long LINGER_NANOS = 1_000_000_000;

  private final Loop loop;
  private final IoBuffer bin;
  private final Runnable onGone;
  private final Alarm timeout = Alarm.of(this::stop);

  private LingeringClose(Loop loop, int fd, IoBuffer bin, Runnable onGone) {
    super(fd);
    this.loop = loop;
    this.bin = bin;
    this.onGone = onGone;
  }

  /** Takes {@code fd}. */
  static void start(Loop loop, int fd, IoBuffer bin, Runnable onGone) {
    LingeringClose lingering = new LingeringClose(loop, fd, bin, onGone);
    SOCKETS.shutdown(fd, SocketCalls.SHUT_WR);
    loop.resources.setReferenced(lingering, false);
    try {
      loop.poller.add(lingering, PollSet.READABLE);
      loop.timers.set(lingering.timeout, Clock.now() + LINGER_NANOS);
    } catch (IOException _) {
      lingering.stop(); // it was only a courtesy
    }
  }

  @Override
  protected void onReady(int events) {
    int result = SOCKETS.receive(fd, bin, 0, bin.bytes().capacity());
    if (result <= 0 && !StreamSocket.isTransient(-result)) {
      stop();
    }
  }

  @Override
  protected void stop() {
    loop.timers.remove(timeout);
    loop.poller.close(this);
    onGone.run();
  }
}
