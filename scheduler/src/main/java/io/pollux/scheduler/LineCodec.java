package io.pollux.scheduler;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pollux.core.Input;
import io.pollux.core.Output;
import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/** See {@link Protocols#lines()}. */
final class LineCodec implements Codec<String, String> {
  private static final byte[] LINE_FEED = {'\n'};

  private final DelimiterCodec frames;
  private final int maxBytes;

  LineCodec(int maxBytes) {
    this.maxBytes = maxBytes;
    frames =
        new DelimiterCodec(LINE_FEED, Math.clamp(maxBytes + 1L, 1, Integer.MAX_VALUE)); // and a CR
  }

  @Override
  public @Nullable String decode(Input input) throws ProtocolException {
    byte[] line = frames.decode(input);
    if (line == null) {
      return null;
    }
    int length = line.length > 0 && line[line.length - 1] == '\r' ? line.length - 1 : line.length;
    Protocols.requireWithin(length, maxBytes);
    return new String(line, 0, length, UTF_8);
  }

  @Override
  public void encode(String line, Output output) throws ProtocolException {
    byte[] bytes = line.getBytes(UTF_8);
    Protocols.requireWithin(bytes.length, maxBytes);
    frames.encode(bytes, output);
  }
}
