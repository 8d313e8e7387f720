package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.core.Payload;
import io.pollux.core.ServerTls;
import io.pollux.core.UdpOptions;
import io.pollux.testing.LineSocket;
import io.pollux.testing.TimerHold;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a service can do to a peer, and what a peer or a codec can do to a service. */
class PeerTest extends Fixture {
  private Peer<String> peerOf(LineSocket client) throws Exception {
    client.send("hello\n");
    Held first = next(held);
    first.echo();
    client.expect("hello");
    return first.session().peer();
  }

  /** Lines, with a fault for "boom" and a heartbeat that is no message. */
  private static final class OddCodec implements Codec<String, String> {
    private final Codec<String, String> lines = LINES.newCodec();
    private boolean skipped;

    @Override
    public String decode(Input input) throws Exception {
      String line = lines.decode(input);
      if ("boom in".equals(line)) {
        throw new AssertionError(line);
      }
      skipped = "heartbeat".equals(line);
      return skipped ? null : line;
    }

    @Override
    public void encode(String line, Output output) throws Exception {
      if (line.equals("boom out")) {
        throw new AssertionError(line);
      }
      lines.encode(line, output);
    }

    @Override
    public boolean isBetweenMessages() {
      return skipped;
    }
  }

  @Test
  void anEncodedPushKeepsItsPlaceAndAbortResets() throws Exception {
    LineSocket client = connect(holding(LINES));
    Peer<String> peer = peerOf(client);
    assertThat(peer.remoteAddress()).isEqualTo(client.channel.getLocalAddress());
    peer.push("one");
    peer.pushEncoded(LINES.encodePush("two"));
    peer.push("three");
    get(peer.flushed());
    peer.abort();
    client.expect("one", "two", "three");
    assertThatThrownBy(client::read).hasMessageContaining("reset");
    get(peer.closed());
    assertThat(peer.pushEncoded(LINES.encodePush("late"))).isFalse();
    assertThatThrownBy(() -> LINES.encodePush("two\nlines"))
        .hasMessageContaining("could not be encoded");
  }

  @Test
  void pushesOnTheirWayToTheLoopCountAsPilingUp() throws Exception {
    Peer<String> peer = peerOf(connect(holding(LINES)));
    CompletableFuture<Void> release = new CompletableFuture<>();
    leaks.closeLater(() -> release.complete(null));
    peer.loop().execute(release::join);
    assertThat(peer.isWritable()).isTrue();
    peer.pushEncoded(LINES.encodePush("x".repeat(300_000)));
    assertThat(peer.isWritable()).isFalse();
  }

  @Test
  void aPeerThatIsPushedPastItsLimitIsReported() throws Exception {
    Peer<String> peer = peerOf(connect(holding(LINES)));
    Payload big = LINES.encodePush("x".repeat(4 << 20));
    until("it is dropped", () -> !peer.pushEncoded(big));
    assertThat(leaks.nextError()).isInstanceOf(IOException.class);
    assertThatThrownBy(() -> get(peer.flushed())).hasCauseInstanceOf(IOException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"boom in", "boom out"})
  void anErrorFromACodecGetsTheErrorReply(String line) throws Exception {
    Service service =
        scheduler()
            .service(Protocol.of(OddCodec::new))
            .errorReply(_ -> "sorry")
            .serve(ANY_PORT, (it, _) -> it);
    connect(service).send(line + "\n").expect("sorry");
    assertThat(leaks.nextError()).hasMessage(line);
  }

  @Test
  void aDatagramWhoseReplyCannotBeEncodedGetsTheErrorReply() throws Exception {
    Service service =
        scheduler()
            .service(Protocol.of(OddCodec::new))
            .udp(UdpOptions.defaults())
            .errorReply(_ -> "sorry")
            .serve(ANY_PORT, (it, _) -> it);
    DatagramChannel client = leaks.closeLater(DatagramChannel.open().connect(service.address()));
    client.write(UTF_8.encode("boom out\n"));
    ByteBuffer reply = ByteBuffer.allocate(64);
    client.read(reply);
    assertThat(UTF_8.decode(reply.flip()).toString()).isEqualTo("sorry\n");
    assertThat(leaks.nextError()).hasMessage("boom out");
  }

  @Test
  void aHeartbeatStartsNoReceiveDeadline() throws Exception {
    LineSocket client =
        connect(
            scheduler()
                .service(Protocol.of(OddCodec::new))
                .receiveTimeout(ofMillis(50))
                .serve(ANY_PORT, (it, _) -> it));
    client.send("heartbeat\n");
    letPass(200);
    client.send("alive\n").expect("alive");
  }

  @Test
  void aRequestOfAPeerThatHasLeftIsNotHeldForEver() throws Exception {
    TimerHold timers = holdTimers();
    Service service =
        scheduler().service(LINES).idleTimeout(ofMillis(300)).serveAsync(ANY_PORT, this::hold);
    connect(service).send("never answered\n").close();
    Held request = next(held);
    timers.release();
    get(request.session().peer().closed());
    until("the request is given up", () -> service.stats().connections() == 0);
  }

  @Test
  void oneHandlersInterruptIsNotTheNexts() throws Exception {
    Service service =
        scheduler()
            .serve(
                ANY_PORT,
                PIPELINED,
                (_, _) -> {
                  boolean inherited = Thread.currentThread().isInterrupted();
                  Thread.currentThread().interrupt();
                  return "inherited " + inherited;
                });
    LineSocket client = connect(service).send("a\n".repeat(20));
    for (int i = 0; i < 20; i++) {
      client.expect("inherited false");
    }
  }

  @Test
  void aHandBackThatComesBeforeItsTakeOverIsKept() throws Exception {
    LineSocket client = connect(holding(PIPELINED.mayTakeOverIf("lend"::equals)));
    client.send("first\nlend\n");
    Held first = next(held);
    Session<String> borrower = next(held).session();
    borrower.takeOver("lent", connection -> _ -> connection.pause());
    borrower.handBack();
    first.echo();
    client.expect("first", "lent");
    client.send("again\n");
    next(held).echo();
    client.expect("again");
  }

  @Test
  void tlsOverUdpIsRefused() throws Exception {
    var service =
        scheduler()
            .service(LINES)
            .udp(UdpOptions.defaults())
            .tls(ServerTls.builder(SSLContext.getDefault()).build());
    assertThatThrownBy(() -> service.serve(ANY_PORT, (it, _) -> it))
        .hasMessageContaining("cannot go with UDP");
  }
}
