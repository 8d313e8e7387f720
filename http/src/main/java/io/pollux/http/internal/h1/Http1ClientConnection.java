package io.pollux.http.internal.h1;

import io.pollux.core.Connection;
import io.pollux.core.Input;
import io.pollux.core.internal.control.Alpn;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Fields;
import io.pollux.http.internal.Limits;
import io.pollux.http.internal.RequestHead;
import io.pollux.http.internal.ResponseHead;
import io.pollux.http.internal.stream.ClientConnection;
import io.pollux.http.internal.stream.HttpStream;
import io.pollux.scheduler.internal.pool.PoolRequest;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.io.EOFException;
import org.jspecify.annotations.Nullable;

/** An HTTP/1 connection of a client, which has one stream at a time. */
public final class Http1ClientConnection implements ClientConnection {
  final PooledConnection<ClientConnection> pooled;
  final String host;
  final ResponseParser parser;
  @Nullable Http1ClientStream stream;

  private final @Nullable ProxyHop proxy;
  private final Versions versions;
  private final KeepAliveHint hint = new KeepAliveHint();
  private boolean switched;

  /** How a new connection may turn out to speak another version. */
  public interface Versions {
    @Nullable Alpn alpn();

    /** For when any tunnel and handshake are done. Returns null if it stays with HTTP/1.1. */
    @Nullable ClientConnection successor(PooledConnection<ClientConnection> pooled);
  }

  /** {@code host} is for the requests that name none. */
  public Http1ClientConnection(
      PooledConnection<ClientConnection> pooled,
      String host,
      Limits limits,
      @Nullable ProxyHop proxy,
      Versions versions) {
    this.versions = versions;
    this.proxy = proxy;
    this.pooled = pooled;
    this.host = host;
    parser = new ResponseParser(limits);
  }

  @Override
  public void logIn(Runnable then) {
    if (proxy == null || !proxy.tunnels()) {
      chooseVersion(then);
    } else {
      Tunnel.open(this, proxy, versions.alpn(), () -> chooseVersion(then));
    }
  }

  private void chooseVersion(Runnable then) {
    ClientConnection successor = versions.successor(pooled);
    if (successor == null) {
      pooled.setDepth(1);
      then.run();
    } else {
      pooled.switchTo(successor);
      successor.logIn(then);
    }
  }

  @Override
  public @Nullable Alpn alpn() {
    return proxy == null ? versions.alpn() : null;
  }

  /**
   * It counts from the head, since the rest may long have left the server by the time it is read.
   */
  void heedKeepAlive(Fields response) {
    long nanos = hint.nanosAfter(response);
    if (nanos != KeepAliveHint.NONE) {
      pooled.keepFor(nanos);
    }
  }

  /** A proxy that forwards requests needs their whole URLs: RFC 9112, section 3.2.2. */
  RequestHead forProxy(RequestHead head) {
    return proxy == null || proxy.tunnels()
        ? head
        : new RequestHead(
            head.method(),
            proxy.origin() + head.target(),
            head.fields().withDefaults(proxy.proxy().fields()),
            head.length());
  }

  void onSwitched() {
    switched = true;
    if (pooled.pool.isClosed()) {
      onPoolClosed();
    }
  }

  @Override
  public void onPoolClosed() {
    if (switched) {
      pooled.connection().drain();
    }
  }

  @Override
  public HttpStream<RequestHead> open(
      PoolRequest<ClientConnection, ?> request,
      HttpStream.Listener<ResponseHead> listener,
      Resend resend) {
    pooled.noteRequest();
    stream = new Http1ClientStream(this, request, listener, resend == Resend.IF_UNANSWERED);
    return stream;
  }

  @Override
  public void onData(Input input) {
    try {
      if (stream == null) {
        throw new BadMessage(
            "the peer sent " + input.available() + " bytes that no request asked for");
      }
      stream.onData(input);
    } catch (BadMessage malformed) {
      pooled.fail(malformed.fromServer());
    }
  }

  @Override
  public void onEnd(Connection ended, Input unread) {
    try {
      if (stream != null) {
        stream.onEnd();
      }
      pooled.close(new EOFException("the peer closed the connection"));
    } catch (EOFException cutOff) {
      pooled.fail(cutOff);
    }
  }

  @Override
  public void onShutdown(Connection draining) {
    pooled.drain();
  }

  @Override
  public void onLost() {
    if (stream != null) {
      stream.onLost();
    }
  }
}
