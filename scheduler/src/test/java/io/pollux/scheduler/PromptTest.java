package io.pollux.scheduler;

import static io.pollux.testing.Waits.next;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.testing.LineSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests {@link Codec#prompt}, with requests of two lines whose client waits after the first. */
class PromptTest extends Fixture {
  private static final Protocol<String, String> ASKING = Protocol.of(TwoLines::new).pipelined();

  private static final class TwoLines implements Codec<String, String> {
    private String head;
    private boolean prompted;

    @Override
    public String decode(Input input) {
      head = head == null ? input.readLine() : head;
      String body = head == null ? null : input.readLine();
      if (body == null) {
        return null;
      }
      String request = head + " " + body;
      head = null;
      prompted = false;
      return request;
    }

    @Override
    public String prompt() {
      if (head == null || prompted) {
        return null;
      }
      prompted = true;
      return "go on with " + head;
    }

    @Override
    public void encode(String line, Output output) {
      output.write(line).writeByte('\n');
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void promptsForTheRestOfEachRequest(boolean mapped) throws Exception {
    LineSocket client = connect(echoing(mapped ? ASKING.map(in -> in, out -> out) : ASKING));

    client.send("a\n").expect("go on with a").send("1\n").expect("a 1");
    client.send("b\n").expect("go on with b").send("2\n").expect("b 2");
  }

  @Test
  void doesNotPromptForARequestThatCameWhole() throws Exception {
    connect(echoing(ASKING)).send("a\n1\n").expect("a 1");
  }

  @Test
  void promptsOnlyAfterTheEarlierReplies() throws Exception {
    LineSocket client = connect(holding(ASKING)).send("a\n1\nb\n");

    next(held).echo();

    client.expect("a 1").expect("go on with b").send("2\n");
    next(held).echo();
    client.expect("b 2");
  }
}
