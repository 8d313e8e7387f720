package io.pollux.http.internal.h1;

import io.pollux.core.ClientTls;
import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.core.Timer;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.RequestHead;
import io.pollux.http.internal.Status;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Has a proxy connect a new connection to its origin: RFC 9110, section 9.3.6. */
final class ConnectTunnel implements ConnectionHandler {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final Http1ClientConnection owner;
  private final ProxyHop proxy;
  private final Runnable then;
  private final Timer deadline;

  private ConnectTunnel(Http1ClientConnection owner, ProxyHop proxy, Runnable then) {
    this.owner = owner;
    this.proxy = proxy;
    this.then = then;
    deadline =
        owner.pooled.context.loop.schedule(
            TIMEOUT,
            () ->
                owner.pooled.fail(
                    new SocketTimeoutException("the proxy did not answer CONNECT in 10 seconds")));
  }

  static void open(Http1ClientConnection owner, ProxyHop proxy, Runnable then) {
    Connection connection = owner.pooled.connection();
    String authority = proxy.origin().host() + ":" + proxy.origin().port();
    Output request = new Output();
    Http1Encoder.writeRequest(
        new RequestHead("CONNECT", authority, proxy.fields(), 0), authority, false, request);
    connection.setHandler(new ConnectTunnel(owner, proxy, then));
    connection.write(request);
  }

  @Override
  public void onData(Input input) {
    try {
      ResponseParser.Parsed answer = owner.parser.parse("CONNECT", input);
      int status = answer == null ? 0 : answer.head().status();
      if (status >= 300) {
        throw new ProtocolException(
            ("the proxy answered CONNECT with " + status + " " + Status.phrase(status)).trim());
      }
      if (status >= 200) {
        onConnected(owner.pooled.connection());
      }
    } catch (IOException | RuntimeException refused) {
      owner.pooled.fail(refused instanceof BadMessage malformed ? malformed.fromServer() : refused);
    }
  }

  private void onConnected(Connection connection) {
    deadline.cancel();
    connection.setHandler(owner);
    ClientTls tls = proxy.tls();
    if (tls == null) {
      then.run();
    } else {
      connection.control().setHost(proxy.origin().hostWithoutBrackets());
      var _ =
          connection.startTls(tls, owner.alpn()).thenRun(then); // a failure closes the connection
    }
  }

  @Override
  public void onEnd(Connection ended, Input unread) {
    owner.pooled.fail(
        new EOFException("the proxy closed the connection, and did not answer CONNECT"));
  }

  @Override
  public void onShutdown(Connection draining) {
    owner.onShutdown(draining);
  }

  @Override
  public void onClose(Connection closed, CloseReason reason, @Nullable Throwable cause) {
    deadline.cancel();
  }
}
