package io.pollux.web.internal;

import io.pollux.http.HttpException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;

/** Undoes a part's Content-Transfer-Encoding: RFC 2045, section 6. */
final class TransferEncodings {
  private TransferEncodings() {}

  static Source decode(String encoding, Source encoded) {
    return switch (encoding.toLowerCase(Locale.ROOT)) {
      case "", "7bit", "8bit", "binary" -> encoded;
      case "base64" -> new FromBase64(new Lookahead(encoded));
      case "quoted-printable" -> new FromQuotedPrintable(new Lookahead(encoded));
      default ->
          throw new HttpException(
              415,
              "a part's Content-Transfer-Encoding is base64, quoted-printable, binary, 8bit or 7bit");
    };
  }

  /** The JDK's stream for MIME passes over bad characters, and over all that follows padding. */
  private static final class FromBase64 implements Source {
    private final Lookahead input;
    private final byte[] block = new byte[4096];
    private ByteBuffer decoded = ByteBuffer.allocate(0);
    private boolean padded;

    FromBase64(Lookahead input) {
      this.input = input;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      if (!decoded.hasRemaining()) {
        decodeBlock();
      }
      int count = Math.min(length, decoded.remaining());
      decoded.get(target, offset, count);
      return count == 0 ? -1 : count;
    }

    private void decodeBlock() throws IOException {
      int size = 0;
      while (size < block.length && input.peek(0) >= 0) {
        int next = input.take();
        if (next != '\r' && next != '\n' && next != ' ' && next != '\t') {
          block[size++] = (byte) next;
        }
      }
      if (size == 0) {
        return;
      }
      if (padded) {
        throw malformed("base64");
      }
      padded = block[size - 1] == '=';
      try {
        decoded = Base64.getDecoder().decode(ByteBuffer.wrap(block, 0, size));
      } catch (IllegalArgumentException _) {
        throw malformed("base64");
      }
    }
  }

  private record FromQuotedPrintable(Lookahead input) implements Source {
    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      int count = 0;
      while (count < length && (count == 0 || input.isReady()) && input.peek(0) >= 0) {
        int next = input.take();
        if (next != '=') {
          target[offset + count++] = (byte) next;
        } else if (HexFormat.isHexDigit(input.peek(0)) && HexFormat.isHexDigit(input.peek(1))) {
          int high = HexFormat.fromHexDigit(input.take());
          target[offset + count++] = (byte) (high << 4 | HexFormat.fromHexDigit(input.take()));
        } else {
          skipSoftLineBreak();
        }
      }
      return count == 0 ? -1 : count;
    }

    private void skipSoftLineBreak() throws IOException {
      int next = input.take();
      while (next == ' ' || next == '\t' || next == '\r') {
        next = input.take();
      }
      if (next != '\n' && next >= 0) {
        throw malformed("quoted-printable");
      }
    }
  }

  private static HttpException malformed(String encoding) {
    return new HttpException(400, "a part of the form is not " + encoding + ", as it declares");
  }
}
