package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.testing.LineSocket;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Tests a client whose codec is a {@link StreamingCodec}. */
class StreamingTest extends Fixture {
  private final BlockingQueue<String> rests = new LinkedBlockingQueue<>();

  /** The request "upload" and the reply "download" each go on for one more line. */
  private final class Streaming implements StreamingCodec<String, String> {
    @Override
    public String decode(Input input) {
      return input.readLine();
    }

    @Override
    public void encode(String line, Output output) {
      output.write(line).writeByte('\n');
    }

    @Override
    public CompletionStage<?> writeRest(
        String request, Connection connection, Runnable restartDeadline) {
      if (!request.equals("upload")) {
        return null;
      }
      connection.write("body\n".getBytes(UTF_8));
      return CompletableFuture.completedFuture(null);
    }

    @Override
    public Function<Lease, ConnectionHandler> readRest(String reply) {
      return reply.equals("download") ? this::lineReader : null;
    }

    private ConnectionHandler lineReader(Lease lease) {
      return input -> {
        String line = input.readLine();
        if (line != null) {
          lease.release();
          rests.add(line);
        }
      };
    }

    @Override
    public String decodeAtEnd(Input unread) {
      return new String(unread.readBytes(), UTF_8);
    }
  }

  private Target<String, String> targetOf(Mock mock) throws IOException {
    return scheduler().client(Protocol.of(Streaming::new)).maxConnections(1).target(mock.address());
  }

  @Test
  void streamsBothWaysAndThenUsesTheConnectionAgain() throws Exception {
    Mock mock = mock();
    Target<String, String> target = targetOf(mock);
    var first = target.request("upload");
    LineSocket server = mock.accept().expect("upload").expect("body").send("download\nrest\n");
    assertThat(get(first)).isEqualTo("download");
    assertThat(next(rests)).isEqualTo("rest");

    var second = target.request("b");

    server.expect("b").send("B\n");
    assertThat(get(second)).isEqualTo("B");
  }

  @Test
  void theEndOfTheConnectionCompletesAReply() throws Exception {
    Mock mock = mock();
    var reply = targetOf(mock).request("a");

    mock.accept().expect("a").send("no line feed").close();

    assertThat(get(reply)).isEqualTo("no line feed");
  }

  @Test
  void refusesAOneWayMessage() throws Exception {
    assertThat(failureOf(targetOf(mock()).send("a"))).hasMessageContaining("cannot send one way");
  }

  @Test
  void refusesAStreamedReplyOnAPinnedConnection() throws Exception {
    Mock mock = mock();
    var reply = get(targetOf(mock).pin()).request("a");

    mock.accept().expect("a").send("download\n");

    assertThat(failureOf(reply)).hasMessageContaining("not pinned");
  }
}
