package io.pollux.http.internal.server;

import io.pollux.core.EventLoop;
import io.pollux.core.Payload;
import io.pollux.scheduler.internal.Communicator;
import io.pollux.scheduler.internal.Latch;
import io.pollux.scheduler.internal.LoopContext;
import io.pollux.scheduler.internal.server.ServedPeer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** The client of one request that came by no connection. */
public final class InMemoryPeer extends ServedPeer<Void> {
  private final LoopContext context;
  private final Runnable onAbort;
  private final Latch<Void> gone;

  public InMemoryPeer(LoopContext context, Communicator communicator, Runnable onAbort) {
    this.context = context;
    this.onAbort = onAbort;
    gone = new Latch<>(communicator);
  }

  public void onGone() {
    gone.raise(null);
  }

  @Override
  public SocketAddress localAddress() {
    return remoteAddress();
  }

  @Override
  public SocketAddress remoteAddress() {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  }

  @Override
  public @Nullable SSLSession tlsSession() {
    return null;
  }

  @Override
  public EventLoop loop() {
    return context.loop;
  }

  @Override
  public boolean push(Void message) {
    return false;
  }

  @Override
  public boolean pushEncoded(Payload message) {
    return false;
  }

  @Override
  public boolean isWritable() {
    return true;
  }

  @Override
  public CompletableFuture<Void> flushed() {
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public void abort() {
    onAbort.run();
  }

  @Override
  public void close() {}

  @Override
  public CompletableFuture<Void> closed() {
    return gone.newFuture(context.loop);
  }
}
