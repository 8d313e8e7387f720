package io.pollux.bench.loads;

import io.pollux.core.ClientTls;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.EventLoop;
import io.pollux.core.HandlerFactory;
import io.pollux.core.LoopGroup;
import io.pollux.core.LoopOptions;
import io.pollux.core.LoopStats;
import io.pollux.core.Output;
import io.pollux.core.Timer;
import io.pollux.core.Trust;
import io.pollux.http.StreamResetException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;

/** Clients of {@code SoakServer} that misbehave at fixed rates, on a thread of their own. */
public final class BadClients implements AutoCloseable {
  private static final String UPLOAD =
      "POST /echo HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000\r\n\r\n";
  private static final String DOWNLOAD = "GET /large HTTP/1.1\r\nHost: localhost\r\n\r\n";
  private static final int HANDSHAKES_PER_BURST = 100;
  private static final ConnectionOptions PLAIN =
      ConnectionOptions.builder().receiveBufferBytes(8192).build();

  private final LoopGroup thread =
      LoopGroup.start(1, LoopOptions.builder().shutdownTimeout(Duration.ZERO).build());
  private final EventLoop loop = thread.next();
  private final InetSocketAddress server;

  public BadClients(InetSocketAddress server, InetSocketAddress secureServer, Path certificate)
      throws IOException {
    this.server = server;
    every(5, this::visit);
    every(20, this::halfClose);
    every(20, this::resetInMidBody);
    every(200, this::stall);
    every(200, this::trickle);
    every(100, this::resetStreams);
    every(500, this::giveNoCredit);
    every(500, this::floodWithPings);
    every(500, this::joinAndStall);
    every(50, this::leaveInMidMessage);
    ClientTls.Builder tls = ClientTls.builder().trust(Trust.fromPem(certificate));
    loop.scheduleAtFixedRate(
        Duration.ZERO,
        Duration.ofSeconds(5),
        () -> {
          for (int i = 0; i < HANDSHAKES_PER_BURST; i++) {
            // New settings know no session to resume.
            var _ = loop.connect(secureServer, ConnectionOptions.of(tls.build()), this::visit);
          }
        });
  }

  private void every(int millis, HandlerFactory client) {
    loop.scheduleAtFixedRate(
        Duration.ZERO,
        Duration.ofMillis(millis),
        () -> {
          var _ = loop.connect(server, PLAIN, client);
        });
  }

  private ConnectionHandler visit(Connection connection) {
    connection.write(HttpLoad.REQUEST);
    return _ -> connection.close();
  }

  private ConnectionHandler halfClose(Connection connection) {
    connection.write(HttpLoad.REQUEST + UPLOAD + "cut off");
    connection.shutdownOutput();
    return input -> input.skip(input.available());
  }

  private ConnectionHandler resetInMidBody(Connection connection) {
    connection.write(UPLOAD + "x".repeat(50_000));
    return _ -> connection.abort();
  }

  /** It outlasts the server's stall timeout, but does not read and so cannot see that strike. */
  private ConnectionHandler stall(Connection connection) {
    connection.write(DOWNLOAD);
    loop.schedule(Duration.ofSeconds(70), connection::abort);
    return _ -> connection.pause();
  }

  private ConnectionHandler trickle(Connection connection) {
    connection.write("GET /");
    Timer drip =
        loop.scheduleAtFixedRate(
            Duration.ZERO, Duration.ofMillis(500), () -> connection.write("x"));
    var _ = connection.closed().whenComplete((_, _) -> drip.cancel());
    return input -> input.skip(input.available());
  }

  private ConnectionHandler resetStreams(Connection connection) {
    connection.write(Http2Load.preface(65_535));
    for (int id = 1; id < 100; id += 2) {
      connection.write(Http2Load.get(id, "/large"));
      connection.write(
          Http2Load.frame(Http2Load.RST_STREAM, 0, id, 4).writeInt(StreamResetException.CANCEL));
    }
    return _ -> connection.close();
  }

  private ConnectionHandler giveNoCredit(Connection connection) {
    connection.write(Http2Load.preface(0));
    for (int id = 1; id < 20; id += 2) {
      connection.write(Http2Load.get(id, "/large"));
    }
    loop.schedule(Duration.ofSeconds(70), connection::abort);
    return input -> input.skip(input.available());
  }

  private ConnectionHandler floodWithPings(Connection connection) {
    connection.write(Http2Load.preface(0));
    for (int i = 0; i < 2000; i++) {
      connection.write(Http2Load.frame(Http2Load.PING, 0, 0, 8).writeLong(i));
    }
    return input -> input.skip(input.available());
  }

  private ConnectionHandler joinAndStall(Connection connection) {
    connection.write(BroadcastLoad.HANDSHAKE);
    loop.schedule(Duration.ofSeconds(20), connection::abort);
    return _ -> connection.pause();
  }

  /** The frame is a masked text of 60,000 bytes. */
  private ConnectionHandler leaveInMidMessage(Connection connection) {
    connection.write(BroadcastLoad.HANDSHAKE);
    connection.write(
        new Output().writeShort(0x81fe).writeShort(60_000).writeInt(0).write("x".repeat(30_000)));
    return _ -> connection.abort();
  }

  /** Returns how many connections they have made and ended so far. */
  public long connections() {
    LoopStats stats = loop.stats();
    return stats.connections() + stats.closes().values().stream().mapToLong(it -> it).sum();
  }

  @Override
  public void close() {
    thread.close();
  }
}
