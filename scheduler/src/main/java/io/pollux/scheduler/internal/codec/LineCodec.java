package io.pollux.scheduler.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.scheduler.Codec;
import io.pollux.scheduler.Protocols;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/** The codec for lines of UTF-8: see {@link Protocols#lines()}. */
public final class LineCodec implements Codec<String, String> {
  private static final byte[] LINE_FEED = {'\n'};

  private final DelimiterCodec frames;
  private final int maxBytes;

  /** One character outside Latin-1 doubles the size of a string. */
  private boolean wide;

  public LineCodec(int maxBytes) {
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
    MessageLimit.requireWithin(length, maxBytes);
    ByteBuffer bytes = ByteBuffer.wrap(line, 0, length);
    try {
      String text = UTF_8.newDecoder().decode(bytes).toString();
      wide = text.length() < length;
      return text;
    } catch (CharacterCodingException _) {
      throw new ProtocolException("a line is not UTF-8, at byte " + bytes.position());
    }
  }

  @Override
  public long heapBytes(long wireBytes) {
    return wide ? 2 * wireBytes : wireBytes;
  }

  @Override
  public void encode(String line, Output output) throws ProtocolException {
    frames.encode(line.getBytes(UTF_8), output);
  }
}
