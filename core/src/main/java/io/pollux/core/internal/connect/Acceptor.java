package io.pollux.core.internal.connect;

import static io.pollux.core.internal.sys.Sys.SOCKETS;

import io.pollux.core.internal.poller.Alarm;
import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.poller.Operation;
import io.pollux.core.internal.poller.Throttle;
import io.pollux.core.internal.socket.SocketContext;
import io.pollux.core.internal.socket.StreamSettings;
import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.PollSet;
import io.pollux.core.internal.sys.SockAddr;
import io.pollux.core.internal.sys.SocketCalls;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * An acceptor of connections on one loop, which deals them out in turn to the loops that serve
 * them.
 */
public final class Acceptor extends Operation {
  private static final int ACCEPTS_PER_TURN_MAX = 64;
  private static final long RETRY_NANOS = 100_000_000;

  private final Loop loop;
  private final ListeningSocket socket;
  private final StreamSettings settings;
  private final List<SocketStarter> starters;
  private final int connectionLimit;
  private final AtomicInteger connections = new AtomicInteger();
  private final Alarm retry = Alarm.of(this::resume);
  private final Throttle reports = new Throttle();
  private final SpareDescriptors spares = new SpareDescriptors();
  private volatile boolean open = true;
  private int nextStarter;

  private SocketContext lastContext;

  private Acceptor(
      Loop loop, ListeningSocket socket, ListenSettings settings, List<SocketStarter> starters) {
    super(socket.fd);
    this.loop = loop;
    this.socket = socket;
    this.settings = settings.stream();
    this.starters = starters;
    connectionLimit = settings.connectionLimit();
    lastContext =
        new SocketContext(this.settings, socket.address(), null, connections::decrementAndGet);
  }

  /** Any thread. Takes {@code socket}. */
  public static Acceptor start(
      Loop loop, ListeningSocket socket, ListenSettings settings, List<SocketStarter> starters) {
    Acceptor acceptor = new Acceptor(loop, socket, settings, starters);
    if (loop.isShuttingDown() || !loop.runOrPost(acceptor::register)) {
      socket.close();
      throw Loop.stopped();
    }
    return acceptor;
  }

  private void register() {
    if (!open || loop.isShuttingDown()) {
      stop();
      return;
    }
    try {
      loop.poller.add(this, PollSet.READABLE);
      spares.take();
    } catch (IOException e) {
      stop();
      loop.report(socket + " could not start", e);
    }
  }

  /** Any thread. */
  public boolean isOpen() {
    return open;
  }

  /** Any thread. */
  public int connectionCount() {
    return connections.get();
  }

  /** Any thread. */
  public void close() {
    open = false;
    socket.stopListening(this::admitLate);
    loop.runOrPost(this::stop);
  }

  /** Any thread. It is counted at once, so that a drain waits for it. */
  private void admitLate(int accepted, byte[] remote) {
    connections.incrementAndGet();
    Runnable admission =
        () -> {
          admit(accepted, remote, connectionLimit + 1L);
          connections.decrementAndGet();
        };
    if (!loop.post(admission)) {
      SocketStarter.refuse(accepted);
      connections.decrementAndGet();
    }
  }

  @Override
  protected void onReady(int events) {
    for (int i = 0; i < ACCEPTS_PER_TURN_MAX && open; i++) {
      SocketCalls.Named peer = SOCKETS.accept(fd);
      int accepted = peer.result();
      if (accepted >= 0) {
        admit(accepted, peer.address(), connectionLimit);
      } else if (accepted == -Errno.EAGAIN) {
        return;
      } else if (open && !isPeersOwnError(-accepted)) {
        backOff(-accepted);
        return;
      }
    }
  }

  /** accept(2) passes on the network errors of a connection that failed while it waited. */
  static boolean isPeersOwnError(int errno) {
    return switch (errno) {
      case Errno.EINTR,
          Errno.ECONNABORTED,
          Errno.ENETDOWN,
          Errno.EPROTO,
          Errno.ENOPROTOOPT,
          Errno.EHOSTDOWN,
          Errno.ENONET,
          Errno.EHOSTUNREACH,
          Errno.EOPNOTSUPP,
          Errno.ENETUNREACH ->
          true;
      default -> false;
    };
  }

  /** The socket stays readable while descriptors or memory are short, so polling it would spin. */
  private void backOff(int errno) {
    loop.poller.setInterest(this, 0);
    loop.timers.set(retry, loop.nowNanos() + RETRY_NANOS);
    if (reports.allows()) {
      spares.release();
      loop.report(socket + " cannot accept for now", Errno.exception(errno, "accept"));
      if (open) {
        spares.take();
      }
    }
  }

  private void resume() {
    loop.poller.setInterest(this, PollSet.READABLE);
  }

  private void admit(int accepted, byte[] remote, long limit) {
    if (connections.get() >= limit) {
      SocketStarter.refuse(accepted);
      String why = "maxConnections (" + connectionLimit + ") is reached";
      reports.report(loop, socket + " is refusing connections", new IOException(why));
      return;
    }
    if (!socket.passesOptionsOn()) {
      try {
        settings.socket().applyTo(accepted, SockAddr.family(remote));
      } catch (IOException e) {
        SocketStarter.refuse(accepted);
        loop.report(socket + " could not set up a connection", e);
        return;
      }
    }
    connections.incrementAndGet();
    SocketContext context = contextOf(accepted);
    SocketStarter to = starters.get(nextStarter);
    nextStarter = (nextStarter + 1) % starters.size();
    if (to.transport().loop == loop) {
      to.serve(accepted, context, remote);
    } else {
      to.post(accepted, context, remote);
    }
  }

  /** A wildcard listener has several local addresses, but most connections share the last one. */
  private SocketContext contextOf(int accepted) {
    SocketCalls.Named local = SOCKETS.localName(accepted);
    if (local.result() == 0 && !Arrays.equals(local.address(), lastContext.local())) {
      lastContext = new SocketContext(settings, local.address(), null, lastContext.onGone());
    }
    return lastContext;
  }

  @Override
  protected boolean holdsPort() {
    return true;
  }

  @Override
  protected void drain() {
    socket.stopListening((accepted, remote) -> admit(accepted, remote, connectionLimit));
    stop();
  }

  @Override
  protected void stop() {
    open = false;
    loop.timers.remove(retry);
    loop.poller.remove(this);
    socket.close();
    spares.release();
  }

  @Override
  public String toString() {
    return socket.toString();
  }
}
