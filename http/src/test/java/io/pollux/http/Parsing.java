package io.pollux.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pollux.core.Input;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Limits;
import io.pollux.testing.Splits;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Runs the parsers on bytes, and puts what they make of them in words. It is also Jazzer's target.
 */
public final class Parsing {
  static final Limits LIMITS = new Limits(64, 256, 32, Duration.ofSeconds(1));
  private static final Question GET = new Question(Request.get("/"), false);

  private Parsing() {}

  /** Returns each message, and then any refusal's status. */
  static List<String> requests(byte[] wire, int cut) {
    ServerCodec codec = new ServerCodec(LIMITS, _ -> false);
    return run(
        wire,
        cut,
        input -> {
          ServerCodec.Arrival it = codec.decode(input);
          return it == null
              ? null
              : describe(it.head().method + " " + it.head().target, it.head().headers, it.body());
        });
  }

  static List<String> responses(byte[] wire, int cut) {
    ResponseDecoder decoder = new ResponseDecoder(LIMITS);
    return run(
        wire,
        cut,
        input -> {
          ResponseDecoder.Arrival it = decoder.decode(GET, input);
          return it == null
              ? null
              : describe(Integer.toString(it.head().status), it.head().fields.headers, it.body());
        });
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

  private static String describe(String first, Headers headers, Body body) throws IOException {
    StringBuilder text = new StringBuilder(first);
    headers.forEach((name, value) -> text.append(" ").append(name).append("=").append(value));
    text.append(" <").append(new String(body.bytes(), ISO_8859_1)).append(">");
    body.trailers()
        .forEach((name, value) -> text.append(" ").append(name).append("=").append(value));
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
