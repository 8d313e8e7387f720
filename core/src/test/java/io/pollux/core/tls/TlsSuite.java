package io.pollux.core.tls;

import io.pollux.core.Certificates;
import io.pollux.core.ClientTls;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.HandlerFactory;
import io.pollux.core.Identity;
import io.pollux.core.Listener;
import io.pollux.core.ListenerOptions;
import io.pollux.core.Peer;
import io.pollux.core.Probe;
import io.pollux.core.ServerTls;
import io.pollux.core.SocketSuite;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;

/** The base of the tests that set TLS up in ways of their own, on each I/O path. */
public abstract class TlsSuite extends SocketSuite {
  final BlockingQueue<Throwable> handshakeFailures = new LinkedBlockingQueue<>();
  final Probe probe = new Probe();

  ServerTls.Builder server(String... names) {
    Identity[] identities = Stream.of(names).map(Certificates::identity).toArray(Identity[]::new);
    return ServerTls.builder(identities)
        .onHandshakeFailure((_, cause) -> handshakeFailures.add(cause));
  }

  public static ClientTls.Builder client() {
    return ClientTls.builder().trust(Certificates.trust());
  }

  Listener listen(ServerTls.Builder tls, HandlerFactory handlers) throws IOException {
    return loop().listen(ANY_PORT, ListenerOptions.of(tls.build()), handlers);
  }

  CompletableFuture<Connection> dial(
      SocketAddress address, ClientTls.Builder tls, HandlerFactory handlers) {
    return loop().connect(address, ConnectionOptions.of(tls.build()), handlers);
  }

  Peer connectInTheClear(Listener listener) throws IOException {
    return loops.closeLater(Peer.connect(listener.address()));
  }

  static String peerName(Connection connection) throws IOException {
    return connection.tlsSession().getPeerPrincipal().getName();
  }

  static byte[] clientHello() throws IOException {
    SSLEngine engine = Peer.TLS.get().createSSLEngine();
    engine.setUseClientMode(true);
    ByteBuffer record = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
    engine.wrap(ByteBuffer.allocate(0), record);
    return Arrays.copyOf(record.array(), record.position());
  }
}
