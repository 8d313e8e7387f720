package io.pollux.scheduler;

import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.testing.LineSocket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a service keeps of its clients' requests. */
class ServiceMemoryTest extends Fixture {
  /** Keeps each line of a message that ends with an empty one. */
  private static class Paragraphs implements Codec<String, String> {
    private final List<String> lines = new ArrayList<>();

    @Override
    public String decode(Input input) {
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        if (line.isEmpty()) {
          String count = "" + lines.size();
          lines.clear();
          return count;
        }
        lines.add(line);
      }
      return null;
    }

    @Override
    public void encode(String message, Output output) {
      output.write(message).writeByte('\n');
    }
  }

  private long heldBytes() {
    return scheduler().loops().stream().mapToLong(loop -> loop.stats().bufferedBytes()).sum();
  }

  @ParameterizedTest
  @CsvSource({"false,16000", "true,50000"})
  void theBudgetCountsWhatACodecKeepsAndNotWhatItRead(boolean reports, long expected)
      throws Exception {
    class Reporting extends Paragraphs {
      @Override
      public long heapBytes(long wireBytes) {
        return 25 * wireBytes;
      }
    }
    LineSocket client =
        connect(echoing(Protocol.of(reports ? Reporting::new : Paragraphs::new)))
            .send("a\n".repeat(1000));

    until("it is counted", () -> heldBytes() == expected);

    client.send("\n").expect("1000");
    until("it is freed", () -> heldBytes() == 0);
  }

  @Test
  void gatheredPartsStayCountedWhenAnotherMessageComesBetweenThem() throws Exception {
    Protocol<List<String>, String> lists =
        Protocols.withIds(Protocols.lines()).gatheredUntil("end"::equals);
    Service service = scheduler().serve(ANY_PORT, lists, (parts, _) -> "" + parts.size());
    String first = "\0\0\0\1";
    String second = "\0\0\0\2";
    LineSocket client = connect(service).send(first + "x".repeat(5000) + "\n" + second + "end\n");

    client.expect(second + "1");
    until("the first one's part is counted", () -> heldBytes() >= 5000);

    client.send(first + "end\n").expect(first + "2");
    until("it is freed", () -> heldBytes() == 0);
  }

  @Test
  void aClientThatStallsInAMessageGetsTheErrorReply() throws Exception {
    Service service =
        use(builder().loopOptions(options -> options.bufferBudgetBytes(100_000)))
            .service(Protocol.of(Paragraphs::new))
            .errorReply(_ -> "no memory")
            .serve(ANY_PORT, (count, _) -> count);

    connect(service).send("a\n".repeat(10_000)).expect("no memory").expectEnd();

    assertThat(leaks.nextError()).hasMessageContaining("bufferBudgetBytes (100000)");
  }

  @Test
  void largeRequestsInSlowHandlersDoNotHoldUpSmallOnes() throws Exception {
    Service service =
        scheduler().service(PIPELINED).maxUnfinishedBytes(100_000).serveAsync(ANY_PORT, this::hold);
    String large = "x".repeat(60_000);
    LineSocket bulk = connect(service).send((large + "\n").repeat(3) + "behind\n");
    List<Held> slow = List.of(next(held), next(held));
    until("the third waits", () -> service.stats().waiting() == 1);

    LineSocket modest = connect(service).send("small\n");
    next(held).echo();
    modest.expect("small");

    slow.forEach(Held::echo);
    next(held).echo();
    next(held).echo();
    bulk.expect(large, large, large, "behind");
    until("all is freed", () -> heldBytes() + service.stats().inFlight() == 0);
  }
}
