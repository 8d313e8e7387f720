package io.pollux.trials;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.until;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.EventLoop;
import io.pollux.core.HandlerFactory;
import io.pollux.core.ListenerOptions;
import io.pollux.core.LoopOptions;
import io.pollux.core.Timer;
import io.pollux.http.Body;
import io.pollux.http.HttpServer;
import io.pollux.http.Response;
import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Protocol;
import io.pollux.scheduler.Protocols;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.Service;
import io.pollux.testing.Client;
import io.pollux.testing.LeakCheck;
import io.pollux.testing.Program;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScaleTest {
  private static final int MIB = 1 << 20;

  /** Or the kernel, and not the server, would hold what nobody reads. */
  private static final ConnectionOptions SMALL_BUFFERS =
      ConnectionOptions.builder().sendBufferBytes(4096).receiveBufferBytes(4096).build();

  @RegisterExtension final LeakCheck leaks = new LeakCheck();

  private EventLoop newLoop() {
    return leaks.closeLater(
        EventLoop.create(
            LoopOptions.builder()
                .shutdownTimeout(Duration.ZERO)
                .onError((_, cause) -> leaks.errors.add(cause))
                .build()));
  }

  private static int requireDescriptors(int count) {
    int allowed = ListenerOptions.defaults().maxConnections();
    assumeTrue(System.getenv("CI") != null || allowed >= count, "the descriptor limit is too low");
    assertThat(allowed).isGreaterThanOrEqualTo(count);
    return allowed;
  }

  private static List<Connection> connect(
      EventLoop loop, int port, int count, ConnectionOptions options, HandlerFactory handlers) {
    List<Connection> connections = new ArrayList<>();
    while (connections.size() < count) {
      var wave =
          Stream.generate(
                  () ->
                      loop.connect(
                          new InetSocketAddress(InetAddress.getLoopbackAddress(), port),
                          options,
                          handlers))
              .limit(Math.min(250, count - connections.size()))
              .toList();
      while (!wave.stream().allMatch(CompletableFuture::isDone)) {
        loop.runOnce();
      }
      wave.forEach(connection -> connections.add(connection.join()));
    }
    return connections;
  }

  @Test
  void asManyConnectionsAsDescriptorsEachGetTheirOwnEcho() throws Exception {
    int count = Math.min(requireDescriptors(15_000), 20_000); // one address has few more ports
    Program echo = leaks.closeLater(Program.sample("-Xmx64m echo --port 0"));
    EventLoop loop = newLoop();
    Set<Connection> answered = new HashSet<>();
    List<Connection> connections =
        connect(
            loop,
            echo.awaitPort(),
            count,
            ConnectionOptions.defaults(),
            connection ->
                input -> {
                  assertThat(input.readLine()).isEqualTo(connection.localAddress().toString());
                  answered.add(connection);
                });
    connections.forEach(connection -> connection.write(connection.localAddress() + "\n"));
    until("all are answered", () -> loop.runNoWait() && answered.size() == count);
    connections.forEach(Connection::abort);
    assertThat(echo.errors).isEmpty();
  }

  @Test
  void ofAMillionTimersThoseNotCancelledFireOnceEach() {
    EventLoop loop = newLoop();
    Random random = new Random(1);
    byte[] runs = new byte[1_000_000];
    List<Timer> timers =
        IntStream.range(0, runs.length)
            .mapToObj(
                i -> loop.schedule(Duration.ofNanos(random.nextInt(500_000_000)), () -> runs[i]++))
            .toList();
    assertThat(loop.stats().timers()).isEqualTo(runs.length);
    for (int i = 0; i < runs.length; i += 2) {
      timers.get(i).cancel();
    }
    loop.run();
    assertThat(IntStream.range(0, runs.length).filter(i -> runs[i] != i % 2).count()).isZero();
    assertThat(loop.stats().timers()).isZero();
  }

  @Test
  void aMessageOfTenTimesTheDefaultLimitPassesOnceTheLimitsAreRaised() throws Exception {
    byte[] message = new byte[160 * MIB];
    new Random(1).nextBytes(message);
    Protocol<byte[], byte[]> protocol = Protocols.lengthPrefixed(message.length);
    ConnectionOptions roomy = ConnectionOptions.builder().maxInputBytes(161 * MIB).build();
    Scheduler scheduler =
        leaks.closeLater(
            Scheduler.builder()
                .loops(1)
                .loopOptions(it -> it.bufferBudgetBytes(1024L * MIB))
                .start());
    Service service =
        scheduler
            .service(protocol)
            .listener(ListenerOptions.builder().connections(roomy).build())
            .serve(Trial.ANY_PORT, (frame, _) -> frame);
    assertThat(
            Arrays.mismatch(
                get(
                    scheduler
                        .client(protocol)
                        .connections(roomy)
                        .target(service.address())
                        .request(message)),
                message))
        .isEqualTo(-1);
    until("no buffer is left", () -> scheduler.loops().getFirst().stats().bufferedBytes() == 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"raw", "whole", "streamed"})
  void tenThousandStalledReadersDoNotBringASmallHeapDown(String kind) throws Exception {
    requireDescriptors(10_000);
    Program server =
        leaks.closeLater(
            new Program(
                Program.command(Generous.class, "-Xmx128m -XX:+ExitOnOutOfMemoryError " + kind)));
    int port = server.awaitPort();
    List<Connection> stalled =
        connect(
            newLoop(),
            port,
            10_000,
            SMALL_BUFFERS,
            connection -> {
              connection.write("GET / HTTP/1.1\r\nHost: test\r\n\r\n");
              return _ -> connection.pause();
            });
    stalled.getFirst().loop().runNoWait();
    try (Client healthy = Client.connect(port)) {
      healthy.send("GET /small HTTP/1.1\r\nHost: test\r\n\r\n");
      healthy.expect("HTTP/1.1 200 OK");
    }
    server.type("report");
    assertThat(Long.parseLong(server.nextLine()))
        .as("connections ended by the budget")
        .isGreaterThan(1000);
    stalled.forEach(Connection::abort);
    assertThat(server.errors).isEmpty();
  }

  /** Gives each client 512 KiB of its own, and on request says how many the budget has ended. */
  static final class Generous {
    public static void main(String[] args) throws Exception {
      ListenerOptions options = ListenerOptions.builder().connections(SMALL_BUFFERS).build();
      Scheduler scheduler = Scheduler.builder().loops(1).handlers(Handlers.onLoop()).start();
      EventLoop loop = scheduler.loops().getFirst();
      int port =
          args[0].equals("raw")
              ? loop.listen(
                      Trial.ANY_PORT,
                      options,
                      connection ->
                          input ->
                              connection.write(
                                  input.readString(input.available()).contains("small")
                                      ? "HTTP/1.1 200 OK".getBytes(US_ASCII)
                                      : new byte[MIB / 2]))
                  .port()
              : HttpServer.builder(scheduler)
                  .listener(options)
                  .serve(
                      Trial.ANY_PORT,
                      request ->
                          request.path().equals("/small")
                              ? Response.text("small")
                              : Response.of(200).withBody(large(args[0])))
                  .port();
      System.out.println("listening on 127.0.0.1:" + port);
      System.in.read();
      System.out.println(loop.stats().closes().get(CloseReason.MEMORY_BUDGET));
    }

    private static Body large(String kind) {
      return kind.equals("whole")
          ? Body.of(new byte[MIB / 2])
          : Body.writtenBy(
              out -> {
                for (int i = 0; i < 64; i++) {
                  out.write(new byte[8192]);
                }
              });
    }
  }
}
