package io.pollux.web.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pollux.http.HttpException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Parses {@code a=1&b=2}. */
final class UrlencodedParser implements FormParser {
  private final Lookahead input;

  UrlencodedParser(Lookahead input) {
    this.input = input;
  }

  @Override
  public @Nullable Head nextHead() throws IOException {
    while (input.peek(0) == '&') {
      input.skip(1);
    }
    if (input.peek(0) < 0) {
      return null;
    }
    ByteArrayOutputStream name = new ByteArrayOutputStream();
    while (!isAtEnd() && input.peek(0) != '=') {
      name.write(decodeNext());
      if (name.size() > HEAD_BYTES_MAX) {
        throw new HttpException(413, "the name of a field is over 8 KiB");
      }
    }
    input.skip(isAtEnd() ? 0 : 1);
    return new Head(name.toString(ISO_8859_1), null, null, null);
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    int count = 0;
    while (count < length && (count == 0 || input.isReady()) && !isAtEnd()) {
      target[offset + count++] = (byte) decodeNext();
    }
    return count == 0 ? -1 : count;
  }

  private boolean isAtEnd() throws IOException {
    return input.peek(0) < 0 || input.peek(0) == '&';
  }

  /** A percent sign without two digits stands for itself, as the URL standard says. */
  private int decodeNext() throws IOException {
    int next = input.take();
    if (next == '%' && HexFormat.isHexDigit(input.peek(0)) && HexFormat.isHexDigit(input.peek(1))) {
      int high = HexFormat.fromHexDigit(input.take());
      return high << 4 | HexFormat.fromHexDigit(input.take());
    }
    return next == '+' ? ' ' : next;
  }
}
