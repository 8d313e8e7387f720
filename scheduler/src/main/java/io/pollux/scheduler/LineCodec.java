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
    frames = new DelimiterCodec(LINE_FEED, maxBytes, 1); // for a CR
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
    frames.encode(line.getBytes(UTF_8), output);
  }
}
