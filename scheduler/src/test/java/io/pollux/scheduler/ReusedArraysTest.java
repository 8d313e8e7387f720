package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.testing.LineSocket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is sent is what the array held at the call, however late it is encoded. */
class ReusedArraysTest extends Fixture {
  private static final Protocol<byte[], byte[]> BYTES = Protocols.delimited(new byte[] {'\n'});

  private final byte[] array = {'a'};

  @BeforeEach
  void useOneLoop() {
    use(builder().loops(1));
  }

  /** Makes the call and overwrites the array, before the loop can do anything. */
  private void callAndOverwrite(Callable<?> call) throws Exception {
    CountDownLatch overwritten = new CountDownLatch(1);
    scheduler().loops().getFirst().execute(new FutureTask<>(() -> overwritten.await(20, SECONDS)));
    try {
      call.call();
      array[0] = 'b';
    } finally {
      overwritten.countDown();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"request", "deadline", "send", "group", "check", "pin", "pinSend", "heartbeat"})
  void aClientSendsWhatItWasGiven(String how) throws Exception {
    Mock mock = mock();
    Target<byte[], byte[]> target = scheduler().client(BYTES).target(mock.address());
    TargetGroup<byte[], byte[]> group = leaks.closeLater(scheduler().group(List.of(target)));
    PinnedConnection<byte[], byte[]> pinned = how.startsWith("pin") ? get(target.pin()) : null;
    callAndOverwrite(
        () ->
            switch (how) {
              case "request" -> target.request(array);
              case "deadline" -> target.request(array, ofSeconds(20));
              case "send" -> target.send(array);
              case "group" -> group.request(array);
              case "check" -> group.checkEvery(ofSeconds(1), array);
              case "pin" -> pinned.request(array);
              case "pinSend" -> pinned.send(array);
              default ->
                  leaks.closeLater(
                      target
                          .subscription()
                          .heartbeat(array, ofMillis(200))
                          .onLoss(_ -> {})
                          .start(_ -> {}));
            });
    mock.accept().expect("a");
  }

  @Test
  void aGreetingIsWhatItWasGiven() throws Exception {
    Protocol<byte[], byte[]> greeting = BYTES.withGreeting(array);
    array[0] = 'b';
    connect(scheduler().serve(ANY_PORT, greeting, (bytes, _) -> bytes)).expect("a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"push", "reply", "takeOver"})
  void aServiceSendsWhatItWasGiven(String how) throws Exception {
    BlockingQueue<Session<byte[]>> sessions = new LinkedBlockingQueue<>();
    LineSocket client =
        connect(scheduler().serveAsync(ANY_PORT, BYTES, (_, session) -> sessions.add(session)));
    client.send("x\n");
    Session<byte[]> session = next(sessions);
    callAndOverwrite(
        () ->
            switch (how) {
              case "push" -> session.peer().push(array);
              case "reply" -> session.reply(array);
              default -> session.takeOver(array, _ -> _ -> {});
            });
    client.expect("a");
  }

  @Test
  void soDoesACodecOfBuffers() throws Exception {
    Codec<String, ByteBuffer> buffers =
        new Codec<>() {
          @Override
          public String decode(Input input) {
            return input.readLine();
          }

          @Override
          public void encode(ByteBuffer message, Output output) {
            output.writeByte(message.get(message.position())).write("\n");
          }
        };
    Mock mock = mock();
    var target = scheduler().client(Protocol.of(() -> buffers)).target(mock.address());
    callAndOverwrite(() -> target.request(ByteBuffer.wrap(array)).isDone());
    mock.accept().expect("a");
  }
}
