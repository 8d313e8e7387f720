package io.pollux.http.internal.h1;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pollux.core.Input;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Fields;
import io.pollux.http.internal.Limits;
import io.pollux.testing.Splits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Runs the parsers on bytes, and puts what they make of them in words. It is also Jazzer's target.
 */
public final class Parsing {
  static final Limits LIMITS = new Limits(64, 256, 32, Duration.ofSeconds(1));

  private Parsing() {}

  /** Returns each message, and then any refusal's status. */
  static List<String> requests(byte[] wire, int cut) {
    RequestParser parser = new RequestParser(LIMITS);
    return run(
        wire,
        cut,
        new Messages(
            input -> {
              RequestParser.Parsed it = parser.parse(input);
              return it == null
                  ? null
                  : new Head(
                      describe(it.head().method() + " " + it.head().target(), it.head().fields()),
                      it.body());
            }));
  }

  static List<String> responses(byte[] wire, int cut) {
    ResponseParser parser = new ResponseParser(LIMITS);
    return run(
        wire,
        cut,
        new Messages(
            input -> {
              ResponseParser.Parsed it = parser.parse("GET", input);
              return it == null
                  ? null
                  : new Head(
                      describe(Integer.toString(it.head().status()), it.head().fields()),
                      it.body());
            }));
  }

  private record Head(String text, BodyDecoder body) {}

  /** Reads a head and then its body, as a connection does. */
  private static final class Messages implements Splits.Decoder<Input, String> {
    private final Splits.Decoder<Input, Head> heads;
    private final StringBuilder content = new StringBuilder();
    private Head head;

    Messages(Splits.Decoder<Input, Head> heads) {
      this.heads = heads;
    }

    @Override
    public String decode(Input input) throws Exception {
      head = head == null ? heads.decode(input) : head;
      if (head == null || (head.body != null && !readBody(head.body, input))) {
        return null;
      }
      String message =
          describe(
              head.text + " <" + content + ">",
              head.body == null ? Fields.NONE : head.body.trailers());
      head = null;
      content.setLength(0);
      return message;
    }

    private boolean readBody(BodyDecoder body, Input input) throws BadMessage {
      body.limit(LIMITS.maxBodyBytes());
      for (int length = body.next(input); length > 0; length = body.next(input)) {
        body.advance(length);
        content.append(new String(input.readBytes(length), ISO_8859_1));
      }
      return body.isDone();
    }
  }

  private static List<String> run(byte[] wire, int cut, Splits.Decoder<Input, String> decoder) {
    List<String> seen = new ArrayList<>();
    try {
      Splits.decode(
          wire,
          cut,
          Input::of,
          Input::available,
          input -> {
            String message = decoder.decode(input);
            if (message != null) {
              seen.add(message);
            }
            return message;
          });
    } catch (BadMessage refused) {
      seen.add("!" + refused.status);
    } catch (Exception e) {
      throw new AssertionError(e);
    }
    return seen;
  }

  private static String describe(String first, Fields fields) {
    StringBuilder text = new StringBuilder(first);
    fields.forEach((name, value) -> text.append(" ").append(name).append("=").append(value));
    return text.toString();
  }

  /** Any bytes give messages or a refusal, and the same ones wherever they are cut. */
  public static void fuzzerTestOneInput(byte[] wire) {
    int cut = Math.floorMod(Arrays.hashCode(wire), wire.length + 1);
    requireSame(requests(wire, 0), requests(wire, cut));
    requireSame(responses(wire, 0), responses(wire, cut));
  }

  private static void requireSame(List<String> whole, List<String> split) {
    if (!whole.equals(split)) {
      throw new AssertionError("whole " + whole + ", split " + split);
    }
  }
}
