package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.scheduler.RequestException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/** A body that did not end well never looks whole, and one that has no reader does not linger. */
class BodyEndsTest extends Fixture {
  private final BlockingQueue<BodyFeed> feeds = new LinkedBlockingQueue<>();
  private final HttpHandler fed = _ -> Response.of(200).withBody(Body.fedBy(feeds::add));

  @Test
  void aFeedThatIsAlwaysReadyDoesNotGrowTheStack() throws Exception {
    Wire wire = open(fed).send(head("GET /"));
    BodyFeed feed = next(feeds);
    feedOn(feed, 50_000);
    assertThat(wire.readMessage().body()).hasSize(50_000);
    get(feed.closed());
    assertThat(feed.offer("late")).isFalse();
  }

  private static void feedOn(BodyFeed feed, int left) {
    if (left == 0) {
      feed.finish();
    } else {
      feed.offer("x");
      feed.whenWritable(() -> feedOn(feed, left - 1));
    }
  }

  @Test
  void aQuietFeedLearnsThatItsClientHasLeft() throws Exception {
    Wire wire =
        connect(server().progressTimeout(Duration.ofMillis(100)).serve(ANY_PORT, fed))
            .send(head("GET /"));
    wire.readHead();
    wire.close();
    assertThat(failureOf(next(feeds).closed())).isInstanceOf(IOException.class);
  }

  @Test
  void aProducerThatFailsAfterItsLastByteFailsTheBody() throws Exception {
    Body body =
        Body.writtenBy(
            2,
            out -> {
              out.write("ab");
              get(scheduler().sleep(Duration.ofMillis(100))); // time for the bytes to leave
              throw new IOException("bad checksum");
            });
    var response =
        client().build().send(Request.get(url(serve(_ -> Response.of(200).withBody(body)))));
    assertThat(failureOf(response)).isInstanceOf(RequestException.class);
    assertThat(leaks.nextError()).hasStackTraceContaining("bad checksum");
  }

  @Test
  void aFileThatWasReplacedDoesNotPassForTheOldOne() throws Exception {
    Path file = Files.writeString(directory.resolve("page"), "old");
    Body body = Body.ofFile(file);
    Files.move(
        Files.writeString(directory.resolve("next"), "new and longer"),
        file,
        StandardCopyOption.ATOMIC_MOVE);
    assertThatThrownBy(body::bytes).hasMessageContaining("replaced");
    var response =
        client().build().send(Request.get(url(serve(_ -> Response.of(200).withBody(body)))));
    assertThat(failureOf(response)).isInstanceOf(RequestException.class);
    assertThat(leaks.nextError()).hasMessageContaining("replaced");
  }

  @Test
  void anUploadGoesOnAfterAnEarlySuccess() throws Exception {
    Mock mock = mock();
    var response = client().build().send(Request.post(mock.url(), Body.fedBy(feeds::add)));
    Wire wire = mock.accept();
    wire.readHead();
    wire.send("HTTP/1.1 202 Accepted\r\nContent-Length: 0\r\n\r\n");
    assertThat(get(response).status()).isEqualTo(202);
    BodyFeed feed = next(feeds);
    feed.offer("the rest");
    feed.finish();
    assertThat(List.of(wire.readChunk(), wire.readChunk())).containsExactly("the rest", "");
  }
}
