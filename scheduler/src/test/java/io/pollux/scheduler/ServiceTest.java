package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.core.UdpOptions;
import io.pollux.testing.LineSocket;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What a service does in every handler mode. */
@ParameterizedClass
@ValueSource(strings = {"loop", "virtual", "pool", "executor"})
class ServiceTest extends Fixture {
  @Parameter String mode;

  @Override
  Handlers handlers() {
    return switch (mode) {
      case "loop" -> Handlers.onLoop();
      case "pool" -> Handlers.pool(2);
      case "executor" ->
          Handlers.on(
              leaks.closeLater(
                  Executors.newCachedThreadPool(Thread.ofPlatform().name("mine").factory())));
      default -> Handlers.virtualThreads();
    };
  }

  @Test
  void handlerRunsWhereItWasToldTo() throws Exception {
    Service service =
        scheduler()
            .serve(
                ANY_PORT,
                LINES,
                (_, _) ->
                    Thread.currentThread().isVirtual()
                        ? "virtual"
                        : Thread.currentThread().getName().replaceAll("-\\d+", ""));
    connect(service)
        .send("\n")
        .expect(
            Map.of("loop", "pollux-loop", "pool", "pollux-handler", "executor", "mine")
                .getOrDefault(mode, mode));
  }

  @Test
  void pipelinedHandlersRunOneAtATimeInOrderUntilAHalfClose() throws Exception {
    Service service =
        scheduler()
            .serve(
                ANY_PORT,
                PIPELINED,
                (line, session) ->
                    line.equals("quiet")
                        ? null
                        : line
                            + "="
                            + session
                                .peer()
                                .state(AtomicInteger.class, AtomicInteger::new)
                                .getAndIncrement());
    for (int connection = 0; connection < 2; connection++) {
      LineSocket client =
          connect(service)
              .send(
                  "quiet\n"
                      + IntStream.range(0, 2000)
                          .mapToObj(i -> i + "\n")
                          .collect(Collectors.joining()));
      client.channel.shutdownOutput();
      for (int i = 0; i < 2000; i++) {
        client.expect(i + "=" + i);
      }
      client.expectEnd();
    }
  }

  @Test
  void deferredRepliesLeaveInRequestOrderAndReadAheadIsBounded() throws Exception {
    Service service =
        scheduler().service(PIPELINED).maxPerConnection(2).serveAsync(ANY_PORT, this::hold);
    LineSocket client = connect(service).send("a\nb\nc\n");
    Held first = next(held);
    next(held).echo();
    letPass(50);
    assertThat(held).isEmpty();
    first.echo();
    assertThat(first.session().reply("again")).isFalse();
    next(held).echo();
    client.expect("a", "b", "c");
  }

  @Test
  void failedHandlerCostsItsRequestIfThereIsAnErrorReplyAndElseItsConnection() throws Exception {
    Handler<String, String> handler =
        (line, _) -> line.equals("unsendable") ? "two\nlines" : "" + Integer.parseInt(line);
    connect(scheduler().service(PIPELINED).errorReply(_ -> "sorry").serve(ANY_PORT, handler))
        .send("1\nx\nunsendable\n2\n")
        .expect("1", "sorry", "sorry", "2");
    assertThat(List.of(leaks.nextError(), leaks.nextError()))
        .hasExactlyElementsOfTypes(NumberFormatException.class, ProtocolException.class);
    Service strict = scheduler().serve(ANY_PORT, PIPELINED, handler);
    connect(strict).send("1\nx\n2\n").expect("1").expectEnd();
    assertThat(leaks.nextError()).isInstanceOf(NumberFormatException.class);
    connect(strict).send("3\n").expect("3");
  }

  @Test
  void malformedOrCutOffRequestIsReportedAfterTheRepliesThatAreOwed() throws Exception {
    Service service =
        scheduler()
            .service(Protocols.lines(5).pipelined())
            .errorReply(_ -> "bad")
            .serve(ANY_PORT, (line, _) -> line);
    connect(service).send("ok\nfar too long\nnever\n").expect("ok", "bad").expectEnd();
    assertThat(leaks.nextError()).hasMessageContaining("limit of 5");
    LineSocket cut = connect(service).send("ok\nha");
    cut.channel.shutdownOutput();
    cut.expect("ok", "bad").expectEnd();
    assertThat(leaks.nextError()).isInstanceOf(EOFException.class);
  }

  @Test
  void peerIsGreetedPushedToAndMissed() throws Exception {
    BlockingQueue<Peer<String>> peers = new LinkedBlockingQueue<>();
    Service service =
        scheduler()
            .service(LINES.withGreeting("welcome"))
            .onConnect(peers::add)
            .serveAsync(ANY_PORT, this::hold);
    LineSocket client = connect(service).expect("welcome").send("wait\n");
    Peer<String> peer = next(peers);
    Session<String> session = next(held).session();
    assertThat(peer).isSameAs(session.peer());
    assertThat(peer.remoteAddress()).isEqualTo(client.channel.getLocalAddress());
    assertThat(peer.push("news")).isTrue();
    client.expect("news").channel.setOption(StandardSocketOptions.SO_LINGER, 0).close();
    get(peer.closed());
    until("its permit is back", () -> service.stats().inFlight() == 0);
    assertThat(peer.push("late")).isFalse();
    assertThat(session.reply("late")).isFalse();
  }

  @Test
  void lastRequestAndPeerCloseBothCloseAfterTheReply() throws Exception {
    Service service =
        scheduler()
            .serve(
                ANY_PORT,
                PIPELINED.lastIf("quit"::equals),
                (line, session) -> {
                  if (line.equals("kick")) {
                    session.peer().close();
                  }
                  return line;
                });
    connect(service).send("a\nquit\nb\n").expect("a", "quit").expectEnd();
    connect(service).send("kick\n").expect("kick").expectEnd();
  }

  @Test
  void takeOverGetsTheUnreadBytesAndStaysUnderTheDrain() throws Exception {
    Service service =
        scheduler()
            .serve(
                ANY_PORT,
                PIPELINED.mayTakeOverIf("raw"::equals),
                (line, session) -> {
                  if (!line.equals("a")) {
                    session.takeOver(
                        "switching",
                        connection ->
                            input ->
                                connection.write(
                                    input.readString(input.available()).toUpperCase(Locale.ROOT)));
                  }
                  return line;
                });
    LineSocket client =
        connect(service)
            .send("a\nraw\nstream\n")
            .expect("a", "switching", "STREAM")
            .send("more\n")
            .expect("MORE");
    connect(service).send("unmarked\n").expectEnd();
    assertThat(leaks.nextError()).hasMessageContaining("mayTakeOverIf");
    until("only it is counted", () -> service.stats().connections() == 1);
    get(service.shutdown(ofDays(1)));
    client.expectEnd();
  }

  @Test
  void drainAnswersWhatHasBegunToArriveAndForcesTheRest() throws Exception {
    Service service = holding(PIPELINED);
    LineSocket idle = connect(service);
    LineSocket busy = connect(service).send("a\nb-beg");
    Held first = next(held);
    connect(service).send("never answered\n");
    Session<String> stuck = next(held).session();
    CompletableFuture<Void> ended = service.shutdown(ofDays(1));
    idle.expectEnd();
    assertThatThrownBy(() -> connect(service)).isInstanceOf(ConnectException.class);
    first.echo();
    busy.send("un\n");
    next(held).echo();
    busy.expect("a", "b-begun").expectEnd();
    assertThat(ended).isNotDone();
    get(service.shutdown(Duration.ZERO));
    assertThat(stuck.reply("late")).isFalse();
  }

  @Test
  void servesUnixSocketsAndDatagrams() throws Exception {
    connect(
            scheduler()
                .serve(
                    UnixDomainSocketAddress.of(directory.resolve("socket")),
                    LINES,
                    (line, _) -> line + "!"))
        .send("unix\n")
        .expect("unix!");
    Service service =
        scheduler().service(LINES).udp(UdpOptions.defaults()).serveAsync(ANY_PORT, this::hold);
    DatagramChannel client = leaks.closeLater(DatagramChannel.open().connect(service.address()));
    client.write(UTF_8.encode("half a mess"));
    assertThat(leaks.nextError()).hasMessageContaining("not exactly one message");
    client.write(UTF_8.encode("udp\n"));
    Held request = next(held);
    CompletableFuture<Void> ended = service.shutdown(ofDays(1));
    request.echo();
    ByteBuffer reply = ByteBuffer.allocate(100);
    client.read(reply);
    assertThat(UTF_8.decode(reply.flip()).toString()).isEqualTo("udp\n");
    get(ended);
  }

  @Test
  void aDrainWaitsForTheRequestAfterAReplyThatWasNotToBeTheLast() throws Exception {
    Service service = holding(LINES);
    LineSocket client = connect(service).send("a\n");
    Held first = next(held);
    assertThat(first.session().isLast()).isFalse();
    CompletableFuture<Void> ended = service.shutdown(ofDays(1));
    letPass(300); // longer than the grace of a connection that was active
    client.send("b\n");
    first.echo();
    Held second = next(held);
    assertThat(second.session().isLast()).isTrue();
    second.echo();
    client.expect("a", "b").expectEnd();
    get(ended);
  }

  @Test
  void aMultiplexedFailureWithNoReplyEndsTheConnectionAfterTheOtherReplies() throws Exception {
    Target<String, String> target =
        scheduler().client(MULTIPLEXED).maxConnections(1).target(holding(MULTIPLEXED).address());
    CompletableFuture<String> failing = target.request("bad");
    Held bad = next(held);
    CompletableFuture<String> other = target.request("good");
    Held good = next(held);

    bad.session().fail(new IOException("no answer"));
    good.echo();

    assertThat(next(leaks.errors)).hasMessage("no answer");
    assertThat(get(other)).isEqualTo("good");
    assertThat(failureOf(failing)).hasMessageContaining("closed");
    CompletableFuture<String> later = target.request("later");
    next(held).echo();
    assertThat(get(later)).isEqualTo("later");
  }
}
